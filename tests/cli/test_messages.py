"""The command names options as flags, and leaves users' own text as it is."""

import json

import numpy as np
import pandas as pd
import pytest

import specmmd

from compare_support import refusal

COLUMN, OTHER = "sort by=price", "n_resamples of the table"


@pytest.fixture
def odd(run):
    """The first column separates the groups, and the second is a row number."""
    groups = np.repeat(["layer=3", "layer=4"], 30)
    values = 2.5 * (groups == "layer=4")
    table = pd.DataFrame({COLUMN: values, OTHER: range(60), "g": groups})
    table.to_csv("odd.csv", index=False)
    return table


@pytest.mark.parametrize("command", ["compare", "screen"])
def test_notes(run, odd, command):
    status, out, _ = run("odd.csv", "--by", "g", command=command)
    text = " ".join(out.split())
    assert status == 0
    assert f"'{COLUMN}' separates the groups completely" in text
    assert "leave it out with --ignore." in text
    assert f"'{OTHER}' after all, use --keep." in text
    assert "layer=3" in text


def test_python_names_keywords_in_plain_strings(odd):
    compared = specmmd.compare(odd, by="g", n_resamples=99, rng=0).notes
    found = specmmd.screen(odd, by="g", n_resamples=99, rng=0)
    screened = (found.loc[0, "note"], found.attrs["notes"][-1])
    assert compared == screened
    assert {type(note) for note in (*compared, *screened)} == {str}
    assert compared[0].endswith("leave it out with ignore=.")


@pytest.mark.parametrize("command", ["compare", "screen"])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--groups", "layer=5"], "there is no group 'layer=5' for --groups; did you mean 'layer="),
        (
            ["--keep", "sort by=pric"],
            f"'sort by=pric' for --keep; did you mean '{COLUMN}'?",
        ),
    ],
)
def test_errors(run, odd, command, arguments, message):
    status, _, err = run("odd.csv", "--by", "g", *arguments, command=command)
    assert status == 2
    assert message in err


def test_a_remedy_can_be_pasted_and_the_file_is_named(run, odd):
    odd.assign(**{OTHER: [*np.arange(59) / 7, "keep= it"]}).to_csv("odd.csv", index=False)
    message = refusal(run, "odd.csv", "--by", "g")
    assert f"column '{OTHER}' of odd.csv has 'keep= it' where" in message
    assert "pass --na-values 'keep= it', or else" in message
    assert run("odd.csv", "--by", "g", "--na-values", "keep= it")[0] == 0


def test_a_group_that_cannot_be_tested_keeps_its_name(run, odd):
    odd.loc[:1, "g"] = "by=2"
    odd.to_csv("odd.csv", index=False)
    out = run("odd.csv", "--by", "g", "--reference", "layer=3", "--json", command="screen")[1]
    assert json.loads(out)[-1]["note"].startswith("Not tested: too few rows: 'by=2' has 2")


@pytest.mark.filterwarnings("error")
def test_too_few_resamples_are_a_note_and_no_warning(run, odd):
    status, out, err = run("odd.csv", "--by", "g", resamples=9)
    assert (status, err) == (0, "")
    assert "With --resamples 9 the smallest" in out
    assert "raise --resamples to 19 or more." in " ".join(out.split())
