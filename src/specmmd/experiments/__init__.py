"""The paper's experiments, and the means to add more. Needs the extra ``workflow``.

The names below are public; the modules are not. They load on first use, so that a simulation job
imports no plotting library.
"""

from importlib import import_module
from typing import Any

_MODULES = {
    "Measurement": "units",
    "Method": "units",
    "Problem": "units",
    "Results": "results",
    "claims_table": "claims",
    "plot_power": "plots",
    "save": "export",
    "select": "results",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
