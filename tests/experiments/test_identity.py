"""A user's unit is stored under its code: an edit is computed anew, and nothing else is."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from specmmd.experiments import Method, Results, Study, run
from specmmd.experiments._runner import catalogue
from specmmd.experiments._runner.identity import stored_key
from specmmd.experiments.methods.baselines import Energy

SHIFT = {"name": "gaussian-shift", "size": 20, "dimension": 2, "shift": 0}
CELL = """
import functools
import numpy as np
import pandas as pd
from specmmd.experiments import Method

WEIGHTS, TABLE, WORDS = np.array([0.25]), pd.DataFrame({"a": [0.01]}), {"one", "two", "three"}

@functools.cache
def helper():
    return 0.02

def scaled(factor):
    return lambda value: factor * value

shrink = scaled(0.9)

class Base(Method):
    @property
    def extra(self):
        return 0.03

class Edited(Base):
    name = "edited"
    offset: float = 0.04
    _private: float = 0.06

    def pvalue(self, x, y, rng, default=0.07):
        data = sum(WEIGHTS[0] for _ in [0]) + TABLE["a"][0] + len(WORDS) / 100
        return shrink(data + helper() + self.extra + self.offset + self._private + default + 0.08)
"""


def define(text):
    names = {"__name__": "__main__"}
    exec(text, names)
    return names["Edited"]()


def pvalue(text, folder):
    return run(SHIFT, define(text), repetitions=1, folder=folder, pvalues=True)["pvalues"][0][0]


@pytest.mark.parametrize(
    "old", ["0.25", "0.01", "0.02", "0.9", "0.03", "0.04", "0.06", "0.07", "0.08"]
)
def test_an_edit_anywhere_in_what_it_uses_is_computed_anew(old, tmp_path):
    assert pvalue(CELL, tmp_path) > pvalue(CELL.replace(old, "0.001"), tmp_path)


def test_a_rerun_or_a_comment_computes_nothing(tmp_path, computed):
    for text in (CELL, CELL, "# A remark.\nunused = 1\n" + CELL):
        pvalue(text, tmp_path)
    assert computed == [("edited", 0)]


def test_the_key_is_the_same_in_another_process():
    program = f"{CELL}\nimport {stored_key.__module__} as keys\nprint(keys.stored_key(Edited()))"
    printed = subprocess.check_output(
        [sys.executable, "-c", program], text=True, env=os.environ | {"PYTHONHASHSEED": "1"}
    )
    assert printed.strip() == stored_key(define(CELL))


def test_a_module_of_the_users_that_a_method_imports_counts(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    unit, keys = (
        define(CELL.replace("        data =", "        import mine\n        data =")),
        set(),
    )
    for text in ("X = 1", "X = 2"):
        (tmp_path / "mine.py").write_text(text)
        keys.add(stored_key(unit))
    assert len(keys) == 2


def test_a_kernel_of_the_users_counts():
    text = (
        "import specmmd\nclass K(specmmd.RadialKernel):\n name = 'k'\n def profile(s, d): return 1"
    )
    kept, keys = [], set()
    for version in (text, text.replace("1", "2")):
        exec(version, names := {"__name__": "__main__"})
        kept.append(names)
        keys.add(stored_key(Method.registry["mmd"](kernel="k")))
    assert len(keys) == 2
    assert stored_key(Method.registry["mmd"]()) == "mmd()v1"


def test_a_notebook_reruns_an_edited_plugin_and_a_stored_table_warns(workflow, tmp_path):
    plugin = tmp_path / "plugin.py"
    plugin.write_text(CELL)
    folder = workflow([{"name": "edited"}], plugins=[plugin], results=tmp_path / "run").folder
    before = Study("small", folder).run()["pvalues"][0][0]
    plugin.write_text(CELL.replace("0.25", "0.15"))
    assert Study("small", folder).run()["pvalues"][0][0] == pytest.approx(before - 0.09)
    with pytest.warns(UserWarning, match="may not be those of the code as it is now"):
        assert Results(folder).outcomes("small")["pvalues"][0][0] == before


@pytest.mark.parametrize(("name", "taken"), [("Another", "edited"), ("Energy", "energy")])
def test_a_second_unit_cannot_take_a_name(name, taken):
    define(CELL)
    first = Method.registry[taken]
    with pytest.raises(ValueError, match=f"the name '{taken}' is taken"):
        exec(f"class {name}(Method): name = {taken!r}", {"__name__": "__main__", "Method": Method})
    assert Method.registry[taken] is first


def test_two_plugins_or_two_arguments_cannot_share_a_name(tmp_path):
    paths = [Path(tmp_path, name) for name in ("first.py", "second.py")]
    for path in paths:
        path.write_text(CELL)
    with pytest.raises(ValueError, match="both define 'edited'"):
        catalogue.load_plugins(paths)

    class Variant(Energy):
        pass

    with pytest.raises(ValueError, match=r"two different units called energy\(\)"):
        run(SHIFT, [Energy(), Variant()], repetitions=1)
