import numpy as np
import pandas as pd
import pytest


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
