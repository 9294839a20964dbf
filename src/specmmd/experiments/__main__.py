"""The commands behind the workflow's rules."""

import argparse
from pathlib import Path

from specmmd.experiments.plan import Plan
from specmmd.experiments.settings import Settings
from specmmd.experiments.simulate import simulate


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m specmmd.experiments")
    parser.add_argument("command", choices=["simulate"])
    parser.add_argument("settings", type=Path)
    parser.add_argument("job")
    arguments = parser.parse_args()
    settings = Settings.model_validate_json(arguments.settings.read_text())
    for cell in Plan(settings).jobs[arguments.job]:
        simulate(settings, cell)


if __name__ == "__main__":
    main()
