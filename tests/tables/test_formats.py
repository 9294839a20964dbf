"""Formats that have types of their own, and files that cannot be read."""

import json
import struct
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import feather, parquet
from scipy import io, sparse

from specmmd._tables import Dialect, Tables, read

from compare_support import assert_read_alike, findings, refusal, selected


def test_one_file_of_a_partition_has_its_own_columns(table, tmp_path):
    (tmp_path / "day=1").mkdir()
    table.to_parquet(tmp_path / "day=1" / "part.parquet")
    assert list(read(tmp_path / "day=1" / "part.parquet", Dialect())) == list(table)
    assert list(read(tmp_path, Dialect())) == [*table, "day"]


def test_a_folder_has_the_columns_of_all_its_files(tmp_path):
    parts = [{"x": [1], "y": [None]}, {"x": [2.5], "y": ["a"], "z": [7.0]}]
    for number, part in enumerate(parts):
        parquet.write_table(pa.table(part), tmp_path / f"{number}.parquet")
    found = read(tmp_path, Dialect()).fillna({"y": "", "z": 0})
    assert found.to_dict("list") == {"x": [1, 2.5], "y": ["", "a"], "z": [0, 7]}


@pytest.mark.parametrize(
    ("name", "write"), [("a.parquet", parquet.write_table), ("a.feather", feather.write_feather)]
)
def test_the_fields_of_a_struct_are_columns(tmp_path, name, write):
    records = [{"age": 30.0, "home": {"x": 1.5}}, None, {"age": 40.0, "home": None}]
    write(pa.Table.from_pandas(pd.DataFrame({"user": records, "users": 1})), tmp_path / name)
    found = read(tmp_path / name, Dialect())
    expected = {"user.age": [30, 0, 40], "user.home.x": [1.5, 0, 0], "users": [1, 1, 1]}
    assert found.fillna(0).to_dict("list") == expected
    assert Tables([found]).find("ignore", "user") == ["user.age", "user.home.x"]


CODES = [[None, *(2**60 + n % count for n in range(60))] for count in (5, 2)]
SAVERS = {
    "parquet": lambda codes, path: parquet.write_table(pa.table({"x": codes}), path),
    "json": lambda codes, path: path.write_text(json.dumps([{"x": x} for x in codes])),
    "csv": lambda codes, path: path.write_text("\n".join(["x", *map(str, codes)])),
}


@pytest.mark.parametrize("declared", [[], ["--categorical", "x"]])
@pytest.mark.parametrize("form", SAVERS)
def test_long_codes_differ(run, form, declared):
    for name, codes in zip("ab", CODES, strict=True):
        SAVERS[form](codes, Path(f"{name}.{form}"))
    assert findings(run, f"a.{form}", f"b.{form}", *declared)["pvalue"] <= 0.02


@pytest.mark.parametrize("make", [pa.table, pl.DataFrame])
def test_the_fields_of_a_struct_in_memory(make):
    table = make({"user": [{"age": 30.0 + n % 3, "home": "ab"[n % 2]} for n in range(12)]})
    assert [one.name for one in selected(table, table).columns] == ["user.age", "user.home"]


@pytest.mark.parametrize("make", [pa.table, dict, lambda table: [{"x": x} for x in table["x"]]])
def test_long_codes_in_memory(make):
    assert len(selected(*(make({"x": codes}) for codes in CODES)).columns[0].categories) == 5


def test_long_codes_as_labels():
    labels = pd.Series(CODES[0], dtype="Int64")
    assert Tables([pd.DataFrame({"x": range(61)})]).labels("by", labels)[1].nunique() == 5


def test_stata(table, tmp_path):
    table.astype({"arm": "category"}).to_stata(tmp_path / "a.dta", write_index=False, version=118)
    expected = table.astype({"smoker": int})
    assert_read_alike(expected, read(tmp_path / "a.dta", Dialect()))


def test_a_sas_transport_file_keeps_its_zeros(tmp_path):
    def header(kind, numbers="0" * 30):
        return f"HEADER RECORD*******{kind:8}HEADER RECORD!!!!!!!{numbers}  "

    day = "01JAN24:00:00:00"
    lines = [header("LIBRARY"), f"{'SAS     SAS     SASLIB':64}{day}", day]
    lines += [header("MEMBER", "000000000000000001600000000140"), header("DSCRPTR")]
    lines += [f"{'SAS     A       SASDATA':64}{day}", day, header("NAMESTR", f"{1:010}{0:020}")]
    variable = struct.pack(">hhhh8s", 1, 0, 8, 1, b"DOSE    ").ljust(160, b"\0")
    one, zero = b"\x41\x10".ljust(8, b"\0"), bytes(8)
    head = "".join(line.ljust(80) for line in lines).encode()
    (tmp_path / "a.xpt").write_bytes(head + variable + header("OBS").encode() + (one + zero) * 5)
    assert read(tmp_path / "a.xpt", Dialect())["DOSE"].tolist() == [1, 0] * 5


def test_matrix_market(run):
    counts = np.random.default_rng(0).poisson(0.5, (40, 3))
    io.mmwrite("a.mtx", sparse.coo_array(counts))
    with pytest.warns(UserWarning, match="each row"):
        assert_read_alike(pd.DataFrame(counts), read(Path("a.mtx"), Dialect()))


@pytest.mark.parametrize(
    ("name", "message"),
    [(f"a.{x}", "this format is not read") for x in ("sav", "fcs", "h5", "RDS", "sav.gz", "db")]
    + [(f"a.{x}", f"not a readable .{x} file") for x in ("dta", "xpt", "mtx", "xlsx", "parquet")],
)
def test_the_format_is_blamed(run, name, message):
    Path(name).write_bytes(bytes(range(256)))
    assert message in refusal(run, name, "clean.csv")


@pytest.mark.parametrize("encoding", ["hex", "rot13", "undefined", "nonesuch"])
def test_encodings_that_are_not_of_text(run, encoding):
    message = refusal(run, "clean.csv", "--by", "arm", "--encoding", encoding)
    assert f"--encoding: '{encoding}' is not an encoding of text" in message


@pytest.mark.parametrize(("start", "end"), [("[", "]"), ('{"a":', "}")])
def test_deeply_nested_json(run, start, end):
    Path("a.json").write_text(start * 200_000 + "1" + end * 200_000)
    assert "nested too deeply" in refusal(run, "a.json", "clean.csv")


@pytest.mark.parametrize("report", ["loop", "loop/page.html"])
def test_a_report_behind_a_loop_of_links(run, report):
    Path("loop").symlink_to("loop")
    message = refusal(run, "clean.csv", "--by", "arm", "--report", report)
    assert f"--report {report} cannot be written" in message
