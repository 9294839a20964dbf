"""Real data sets, as pools of distinct rows to draw samples from.

The telescope's events are by Bock et al., and the wines by Cortez et al., both from the UCI
repository. They are read from ``tables`` in the data folder, and downloaded once if absent.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.request import urlopen

import numpy as np

from specmmd._core.types import Array
from specmmd._files import write_atomically
from specmmd.experiments.problems import mnist

_UCI = "https://archive.ics.uci.edu/ml/machine-learning-databases"
# Each file's place there, its separator and its rows.
_FILES = {
    "magic04.csv": ("magic/magic04.data", ",", 19020),
    "winequality-white.csv": ("wine-quality/winequality-white.csv", ";", 4898),
    "winequality-red.csv": ("wine-quality/winequality-red.csv", ";", 1599),
}
# The columns' means, which tell a table from a copy that was rescaled or put in another order.
_MEANS = {
    "magic04.csv": [53, 22, 2.8, 0.38, 0.21, -4.3, 11, 0.25, 28, 190],
    "winequality-white.csv": [6.9, 0.28, 0.33, 6.4, 0.046, 35, 140, 0.99, 3.2, 0.49, 11],
    "winequality-red.csv": [8.3, 0.53, 0.27, 2.5, 0.087, 16, 46, 1, 3.3, 0.66, 10],
}
_FILE_OF = {
    "gamma": "magic04.csv",
    "hadron": "magic04.csv",
    "white wine": "winequality-white.csv",
    "red wine": "winequality-red.csv",
}
IN_MIXED_UNITS = {*_FILE_OF, "insurance", "marriages"}
_TRAINING_IMAGES, _COMPONENTS = 60_000, 32


class Pool(NamedTuple):
    """Rows, and for some pools each row's class."""

    rows: Array
    classes: Array = np.empty(0)


def missing(name: str, source: mnist.Source, folder: Path) -> str | None:
    """What would have to be downloaded for this pool, if anything."""
    if name in ("pixels", "components"):
        return mnist.missing(source, folder)
    if name in _FILE_OF and not (folder / "tables" / _FILE_OF[name]).exists():
        return f"{_FILE_OF[name]} is not in {folder / 'tables'}"
    return None


@cache
def load(name: str, source: mnist.Source, folder: Path) -> Pool:
    if name in _FILE_OF:
        rows, classes = _table(_FILE_OF[name], folder)
        own = rows if "wine" in name else rows[classes == name[0]]
        return Pool(np.unique(own, axis=0))
    if name == "pixels":
        return Pool(*(part[:_TRAINING_IMAGES] for part in mnist.pixels(source, folder)))
    if name == "components":
        images, digits = load("pixels", source, folder)
        return Pool(_components(images / 255), digits)
    return _SHIPPED[name]()


def _components(images: Array) -> Array:
    images -= images.mean(axis=0)
    directions = np.linalg.eigh(images.T @ images)[1][:, : -_COMPONENTS - 1 : -1]
    # Signs and last digits would differ from one processor to the next.
    directions *= np.sign(directions[np.abs(directions).argmax(axis=0), np.arange(_COMPONENTS)])
    return np.round(images @ directions, 6)


def _table(name: str, folder: Path) -> Pool:
    path, means = folder / "tables" / name, _MEANS[name]
    address, separator, count = _FILES[name]
    if not path.exists():
        try:
            with urlopen(f"{_UCI}/{address}", timeout=30) as response:
                write_atomically(path, response.read())
        except OSError as error:
            raise ValueError(f"could not download {_UCI}/{address}; save it as {path}") from error
    import pandas as pd

    try:
        # With or without a header.
        table = pd.read_csv(path, sep=separator, header=None, dtype=str).tail(count)
        rows = table.iloc[:, :-1].to_numpy(float)
    except ValueError:
        rows = np.empty(0)
    if rows.shape != (count, len(means)) or not np.allclose(rows.mean(axis=0), means, rtol=0.05):
        raise ValueError(
            f"{path} is not the table at {_UCI}/{address}, of {count:,} rows with {separator!r} "
            "between the fields and its columns unchanged; delete it to download it anew"
        )
    return Pool(rows, table.iloc[:, -1].to_numpy(str))


def _survey(name: str) -> Pool:
    from statsmodels import datasets

    return Pool(np.unique(getattr(datasets, name).load_pandas().data.to_numpy(float), axis=0))


def _patches() -> Pool:
    """The grey squares of 4×4 pixels that tile scikit-learn's photograph of a temple."""
    from sklearn.datasets import load_sample_image

    grey = load_sample_image("china.jpg")[:424].mean(axis=2)
    return Pool(np.unique(grey.reshape(106, 4, 160, 4).swapaxes(1, 2).reshape(-1, 16), axis=0))


def _small_digits() -> Pool:
    from sklearn.datasets import load_digits

    return Pool(*load_digits(return_X_y=True))


def _blood_cells() -> Pool:
    from scanpy.datasets import pbmc68k_reduced

    return Pool(pbmc68k_reduced().obsm["X_pca"].astype(float))


_SHIPPED = {
    # The RAND health insurance experiment, and Fair's survey of marriages.
    "insurance": lambda: _survey("randhie"),
    "marriages": lambda: _survey("fair"),
    "patches": _patches,
    "small digits": _small_digits,
    "blood cells": _blood_cells,
}
