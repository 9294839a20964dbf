"""The released home of the schema of the configuration."""

from specmmd.experiments._runner.settings import Experiment, Settings, load_settings

__all__ = ["Experiment", "Settings", "load_settings"]
