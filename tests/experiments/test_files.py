import numpy as np
import pandas as pd
import pytest

from specmmd.experiments._analysis.export import to_csv
from specmmd.experiments.problems.files import Files

ROWS = np.arange(20).reshape(10, 2) + 0.25
CLEAN = "age,größe\n" + "".join(f"{a},{b}\n" for a, b in ROWS)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def problem(tmp_path):
    def problem(first, second=None, size=5, **settings):
        paths = {"first": tmp_path / "a.csv", "second": tmp_path / "b.csv"}
        for path, text in zip(paths.values(), (first, second or first), strict=True):
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return Files(**paths, size=size, **settings)

    return problem


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        (CLEAN, {}),
        ("\ufeff" + CLEAN.replace("\n", "\r\n"), {}),
        (CLEAN.replace("\n", ",\n,,\n\n"), {}),
        (EUROPEAN, {"separator": ";", "decimal": ","}),
        (EUROPEAN, {"decimal": ","}),
        (CLEAN.replace(",", "\t"), {}),
        ("Results\n" + CLEAN, {"skip_rows": 1}),
        (CLEAN.encode("cp1252"), {"encoding": "cp1252"}),
    ],
)
def test_one_table_however_saved_is_split_into_disjoint_samples(problem, text, settings):
    rows = np.vstack(problem(text, **settings).sample(np.random.default_rng(0)))
    np.testing.assert_array_equal(rows[rows[:, 0].argsort()], ROWS)


def test_columns_are_matched_by_name(problem):
    swapped = " Größe , AGE\n" + "".join(f"{b},{a}\n" for a, b in ROWS)
    assert problem(CLEAN).key == problem(CLEAN, swapped).key == problem(swapped).key


def test_edited_data_are_a_new_problem(problem):
    assert problem(CLEAN).key != problem(CLEAN, CLEAN.replace("19.25", "20")).key


def test_arrays(tmp_path):
    np.save(tmp_path / "a.npy", ROWS)
    np.save(tmp_path / "b.npy", -ROWS)
    files = Files(first=tmp_path / "a.npy", second=tmp_path / "b.npy", size=10)
    x, y = files.sample(np.random.default_rng(0))
    assert x.sum() == -y.sum() == ROWS.sum()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"first": ""}, "cannot read .*a.csv"),
        ({"first": "a,b\n"}, "no rows below"),
        ({"first": EUROPEAN}, "separator"),
        ({"first": "Results\n" + CLEAN}, "skip_rows"),
        ({"first": CLEAN.encode("cp1252")}, "encoding"),
        ({"first": CLEAN.split("\n", 1)[1]}, "must start with a header"),
        ({"first": pd.DataFrame(ROWS, columns=["a", "b"]).to_csv()}, "row numbers"),
        ({"first": CLEAN.replace("4.25", "n/a", 1)}, "'n/a' in data row 3 of column 'age'"),
        ({"first": CLEAN.replace(",", ";"), "separator": ";", "decimal": ","}, "'0.25'"),
        ({"first": CLEAN, "second": CLEAN.replace("age", "mass")}, r"\['age', 'mass'\]"),
        ({"first": CLEAN, "size": 6}, "size needs 12 rows"),
    ],
)
def test_bad_files(problem, arguments, message):
    with pytest.raises(ValueError, match=message):
        problem(**arguments)


def test_names_stay_text_in_a_spreadsheet():
    assert to_csv(pd.DataFrame({"first": ["=1+1.csv"], "shift": [-1]})).endswith("'=1+1.csv,-1\n")
