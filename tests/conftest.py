import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

from specmmd._cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture
def table():
    """Two arms that differ in ``weight`` alone, with a column of every kind."""
    rng = np.random.default_rng(0)
    arms = np.tile(["control", "treated"], 80)
    return pd.DataFrame(
        {
            "arm": arms,
            "weight": (rng.normal(70, 5, 160) + 6 * (arms == "treated")).round(1),
            "income": rng.lognormal(7, 1, 160).round(2),
            "visits": np.where(rng.random(160) < 0.1, np.nan, rng.poisson(3, 160)),
            "city": rng.choice(["Köln", "Oslo", "São Paulo"], 160),
            "smoker": rng.random(160) < 0.3,
            "born": np.datetime64("1970-01-01") + rng.integers(9000, size=160),
        }
    )


@pytest.fixture
def run(tmp_path, monkeypatch, capsys, table):
    """The command, in a folder with the table as clean.csv. It gives the status and the output."""
    monkeypatch.chdir(tmp_path)
    table.to_csv("clean.csv", index=False)

    def run(*arguments, command="compare", resamples=99):
        try:
            status = main([command, *arguments, "--resamples", str(resamples)])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run
