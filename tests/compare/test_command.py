"""The command line, on files as people save them."""

import json
import subprocess
import sys

import numpy as np
import pytest

import specmmd
from specmmd._compare.command import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys, table):
    monkeypatch.chdir(tmp_path)
    table.to_csv("clean.csv", index=False)

    def run(*arguments):
        try:
            status = main(["compare", *arguments, "--resamples", "99"])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def findings(run, *arguments):
    status, out, err = run(*arguments, "--json")
    assert status == 0, err
    return json.loads(out)


def refusal(run, *arguments):
    status, out, err = run(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    return err


def test_json(run):
    found = findings(run, "clean.csv", "--by", "arm")
    assert (found["pvalue"], found["sizes"]) == (0.01, {"control": 80, "treated": 80})
    assert found["columns"][0].items() >= {"name": "weight", "pvalue": 0.01}.items()


DIALECTS = {
    "semicolons": ({"sep": ";"}, str, [], None),
    "tabs": ({"sep": "\t"}, str, [], None),
    "byte-order mark and CRLF": ({"lineterminator": "\r\n"}, lambda s: "\ufeff" + s, [], None),
    "blank rows": ({}, lambda s: "\n" + s.replace("\ntr", "\n\n,,,,,,\ntr", 3), [], None),
    "padding": ({}, lambda s: s.replace(",", " , "), [], None),
    "trailing commas": ({}, lambda s: s.replace("\n", ",\n").replace(",\n", "\n", 1), [], None),
    "NA": ({"na_rep": "NA"}, lambda s: s.replace("True", "TRUE"), [], None),
    "decimal commas": ({"sep": ";", "decimal": ","}, str, ["--decimal", ","], "--decimal"),
    "a title": ({}, lambda s: "Trial of 2024\n" + s, ["--skip-rows", "1"], "--skip-rows"),
    "a padded title": ({}, lambda s: "Trial,,,,,,\n" + s, ["--skip-rows", "1"], "--skip-rows"),
    "a title on semicolons": (
        {"sep": ";"},
        "Trial\n{}".format,
        ["--skip-rows", "1"],
        "--skip-rows",
    ),
    "a word for missing": ({"na_rep": "?"}, str, ["--na-values", "?"], "--na-values"),
    "dates": ({"date_format": "%d.%m.%Y"}, str, ["--date-format", "%d.%m.%Y"], "--date-format"),
    "cp1252": ({}, str, ["--encoding", "cp1252"], "--encoding"),
    "utf-16": ({}, str, ["--encoding", "utf-16"], "--encoding"),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_dialect_gives_the_clean_result_or_names_its_option(run, table, tmp_path, dialect):
    saving, spoil, options, named = DIALECTS[dialect]
    encoding = options[1] if named == "--encoding" else "utf-8"
    (tmp_path / "saved.csv").write_bytes(
        spoil(table.to_csv(index=False, **saving)).encode(encoding)
    )
    if named:
        assert named in refusal(run, "saved.csv", "--by", "arm")
    clean = findings(run, "clean.csv", "--by", "arm")
    assert findings(run, "saved.csv", "--by", "arm", *options) == clean


def test_the_same_data_in_two_dialects_do_not_differ(run, table):
    table.to_csv("german.csv", sep=";", decimal=",", index=False, encoding="cp1252")
    table.astype({"weight": np.float32}).to_parquet("clean.parquet")
    encodings = ["--encoding", "utf-8", "--encoding", "cp1252"]
    assert "german.csv" in refusal(run, "clean.csv", "german.csv", *encodings)
    assert findings(run, "clean.csv", "german.csv", "--decimal", ",", *encodings)["pvalue"] == 1
    assert findings(run, "clean.csv", "clean.parquet")["pvalue"] == 1


def test_grouped_digits_are_never_guessed(run, tmp_path):
    (tmp_path / "a.csv").write_text("n;x\n" + "1.200;0,5\n900;1,5\n" * 10)
    (tmp_path / "b.csv").write_text("n;x\n" + "1200;0,5\n900;1,5\n" * 10)
    assert "--thousands" in refusal(run, "a.csv", "b.csv", "--decimal", ",")
    assert findings(run, "a.csv", "b.csv", "--decimal", ",", "--thousands", ".")["pvalue"] == 1


def test_arrays_and_row_names(run, table):
    x, y = np.random.default_rng(0).normal(size=(2, 50, 3))
    np.save("x.npy", x)
    np.save("y.npy", y + np.array([0, 0, 2]))
    found = findings(run, "x.npy", "y.npy")
    assert (found["sizes"], found["columns"][0]["name"]) == ({"x.npy": 50, "y.npy": 50}, "2")
    table.rename(index="cell {}".format).to_csv("named.csv")
    assert findings(run, "named.csv", "--by", "arm")["typical"]["control"][0].startswith("cell ")


@pytest.mark.parametrize(
    ("content", "arguments", "words"),
    [
        (None, [], "there is no file other.csv"),
        ("", [], "other.csv is empty"),
        ("\n\n", [], "no header"),
        ("weight,income\n", [], "no rows"),
        ("p,q\n" + "1,2\n" * 9, [], "no shared columns"),
        ("weight\n1\n2\n", [], "too few rows"),
        ("3.5,1.5,2\n" * 9, [], "add a header"),
        ("weight,income\n1,2\n1,2,3\n", [], "line 3"),
        ("weight,income\n" + "70,5,900\n" * 9, [], "one field more"),
        ("weight,income\n1,2\n1\n", [], "line 3"),
        ("weight;income\n" + "2.820;1\n" * 9, [], "--thousands ."),
        ("weight\n" + "1\n" * 9, ["--date-format", "%d/%d"], "--date-format %d/%d is no format"),
        ("5.1,3.5,1.4,0.2\n" * 9, [], "add a header"),
        ('weight,city\n1,"Oslo\n2,Oslo\n', [], "line 2: unexpected end of data"),
        ("weight\n" + "1\n" * 8 + "heavy\n", [], "'heavy'"),
        ("weight\n" + "1\n" * 9, ["--ignore", "wieght"], "no column 'wieght' for --ignore;"),
        ("weight\n" + "1\n" * 9, ["--by", "arm"], "or else one"),
        ("weight\n" + "1\n" * 9, ["--fail-below", "5"], "not a level"),
        ("weight\n" + "1\n" * 9, ["--fail-below", "0.001"], "can never reach"),
        (",".join(["c"] * 30_000), [], "limit of 25,000 columns"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_one_line_and_spares_the_report(run, tmp_path, content, arguments, words):
    if content is not None:
        (tmp_path / "other.csv").write_text(content)
    (tmp_path / "report.html").write_text("earlier")
    assert words in refusal(run, "clean.csv", "other.csv", "--report", "report.html", *arguments)
    assert (tmp_path / "report.html").read_text() == "earlier"


@pytest.mark.parametrize("name", ["broken.parquet", "broken.npy", "book.xlsx"])
def test_damaged_and_foreign_formats(run, tmp_path, name):
    (tmp_path / name).write_bytes(b"PK\x03\x04 not what it claims")
    assert name in refusal(run, "clean.csv", name)


def test_a_report_never_replaces_data(run):
    assert "data file" in refusal(run, "clean.csv", "--by", "arm", "--report", "clean.csv")


def test_exit_status(run):
    assert run("clean.csv", "--by", "arm")[0] == 0
    assert run("clean.csv", "--by", "arm", "--fail-below", "0.05")[0] == 1
    assert run("clean.csv", "clean.csv", "--fail-below", "0.05")[0] == 0


@pytest.mark.parametrize("arguments", [["--version"], ["compare", "--help"]])
def test_help_imports_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "specmmd", *arguments]
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    assert finished.stdout.startswith((f"specmmd {specmmd.__version__}", "usage:"))
    assert "numpy" not in finished.stderr


def test_missing_words_and_numbers_count_in_every_format(run, table):
    marked = table.fillna({"visits": -999}).assign(city=table["city"].replace("Oslo", "ND"))
    marked.to_csv("marked.csv", index=False)
    marked.set_index("arm").to_parquet("marked.parquet")
    table.assign(city=table["city"].mask(table["city"] == "Oslo")).to_csv("gaps.csv", index=False)
    for name in ("marked.csv", "marked.parquet"):
        found = findings(run, "gaps.csv", name, "--na-values", "ND", "-999")
        assert (found["pvalue"], len(found["columns"])) == (1, 7)


def test_decimal_points_survive_another_files_grouping(run, tmp_path):
    (tmp_path / "en.csv").write_text("n,x\n" + "1200,0.126\n900,1.125\n" * 10)
    (tmp_path / "de.csv").write_text("n;x\n" + "1.200;0,126\n900;1,125\n" * 10)
    assert findings(run, "en.csv", "de.csv", "--decimal", ",", "--thousands", ".")["pvalue"] == 1


def test_blank_lines_of_a_single_column_are_missing_values(run, tmp_path):
    (tmp_path / "blank.csv").write_text("x\n" + "\n1.5\n2.5\n" * 10 + "\n")
    (tmp_path / "word.csv").write_text("x\n" + "NA\n1.5\n2.5\n" * 10)
    found = findings(run, "blank.csv", "word.csv")
    assert (found["pvalue"], list(found["sizes"].values())) == (1, [30, 30])


def test_rows_that_a_stray_quote_swallows_are_reported(run, tmp_path):
    rows = "1,a\n2,b\n" * 5
    (tmp_path / "quoted.csv").write_text(f'x,y\n{rows}3,"big\n{rows}4,pipe 5"\n')
    assert "lines 12 to 23 are one row" in run("quoted.csv", "quoted.csv")[2]


@pytest.mark.parametrize(
    ("name", "header", "row", "columns"),
    [
        ("proteins.csv", "protein,x", "sp|P{n},{n}.5", {"protein", "x"}),
        ("spectra.csv", "g,450,280,600", "a{n},{n}.5,{n},{n}", {"g", "450", "280", "600"}),
        ("units.tsv", "weight, kg\theight, cm", "{n}.5\t{n}", {"weight, kg", "height, cm"}),
        ("from-r.tsv", "x\ty", "row{line}\t{n}.5\t{n}", {"x", "y"}),
    ],
)
def test_odd_but_valid_headers(run, tmp_path, name, header, row, columns):
    (tmp_path / name).write_text(
        "\n".join([header, *(row.format(n=n % 3, line=n) for n in range(30))])
    )
    assert {column["name"] for column in findings(run, name, name)["columns"]} == columns


def test_too_many_rows_are_refused_before_they_are_parsed(run, tmp_path):
    (tmp_path / "long.csv").write_bytes(b"x\n1\n1,2\n" + b"1\n" * 20_000_000)
    assert "limit of 20,000,000 rows" in refusal(run, "long.csv", "clean.csv")
