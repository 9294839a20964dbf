"""The command line, on files as people save them."""

import json
import subprocess
import sys

import numpy as np
import pytest

import specmmd
from specmmd._cli import main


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
        ('weight,city\n1,"Oslo\n2,Oslo\n', [], "EOF inside string"),
        ("weight\n" + "1\n" * 8 + "heavy\n", [], "'heavy'"),
        ("weight\n" + "1\n" * 9, ["--ignore", "wieght"], "--ignore names no column with 'wieght'"),
        ("weight\n" + "1\n" * 9, ["--by", "arm"], "or else one"),
        ("weight\n" + "1\n" * 9, ["--fail-below", "5"], "between 0 and 1"),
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
