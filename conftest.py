"""A docstring's example runs as a reader would copy it, without the names of its module."""

import pytest


def pytest_itemcollected(item):
    if isinstance(item, pytest.DoctestItem):
        item.dtest.globs = {"__name__": "__main__"}
