"""Errors and notes keep their parts, and users' text is never read as anything else."""

import pickle

import numpy as np
import pytest

import specmmd
from specmmd._core.messages import InputError, Note, Option, Phrase


def shouted(option):
    return f"<{option.name.upper()} {option.value}>"


def test_only_options_are_spelt():
    inner = Phrase("{!r} for {ignore}", "{keep} by=price")
    note = Note(Phrase("no {}, in {:,} rows.", inner, 1200), Phrase("Try {}.", Option("sep", ";")))
    assert str(note) == "No '{keep} by=price' for ignore=, in 1,200 rows. Try sep=';'."
    assert note.render(shouted) == (
        "No '{keep} by=price' for <IGNORE None>, in 1,200 rows. Try <SEP ;>."
    )


def test_an_error_is_a_value_error_that_keeps_its_remedy_between_processes():
    with pytest.raises(ValueError, match="one group only") as caught:
        specmmd.pooled_test(np.arange(6), np.arange(6), strata=np.arange(12) // 6)
    error = pickle.loads(pickle.dumps(caught.value))
    assert type(error) is InputError
    assert error.args == (str(caught.value),)
    assert "pass them as clusters=" in str(error)
    assert "pass them as <CLUSTERS None>" in error.message.remedy.render(shouted)
