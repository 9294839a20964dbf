import numpy as np
import pandas as pd
import pytest

from specmmd.experiments import plot_power, published, published_checks, run


def outcomes_at(name, power, repetitions):
    """A row for each published setting, all rejecting on the same repetitions."""
    rows = pd.DataFrame(list(published(name)["where"]))
    rows = rows[["problem", "concentration", *rows.columns.drop(["problem", "concentration"])]]
    rejected = np.arange(repetitions) < power * repetitions
    counts = {"rejections": rejected.sum(), "repetitions": repetitions}
    return rows.assign(main=True, rejected=[rejected] * len(rows), **counts)


def test_numbers_from_the_same_samples_are_pooled_as_one():
    pooled, *each = published_checks(outcomes_at("split-size", 0.5, 200), "split-size", pooled=True)
    value, low, high = pooled.estimate()
    assert value == pytest.approx(0.5 - published("split-size")["power"].mean())
    assert (high - low) / 2 == pytest.approx(1.96 * (2 * 0.25 / 200) ** 0.5, rel=0.01)
    assert {check.result() for check in each} == {"measured"}


def test_the_pooled_check_fails_on_another_problem():
    outcomes = pd.concat(
        [
            outcomes_at("split-size", 0.5, 2000),
            outcomes_at("split-size", 0.2, 2000).assign(concentration=4),
        ]
    )
    right, wrong = (
        published_checks(outcomes, "split-size", pooled=True, concentration=one)[0]
        for one in (6, 4)
    )
    assert (right.result(), wrong.result()) == ("holds", "fails")


def test_a_figure_has_no_title_and_marks_ks_where_it_has_no_power():
    def legend(dimension):
        problem = {"name": "gaussian-shift", "size": 10, "shift": 1, "dimension": dimension}
        figure = plot_power(run(problem, {"name": "ks", "resamples": 39}, repetitions=1))
        assert not figure.get_suptitle()
        return figure.legends[0].texts[0].get_text()

    assert legend(20) == "KS"
    assert "no power" in legend(50)
