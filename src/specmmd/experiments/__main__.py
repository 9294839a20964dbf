"""The commands behind the Snakefile's rules and the Makefile's targets.

Each imports what it needs, so that the many simulation jobs do not wait for pandas or matplotlib.
"""

import argparse
import secrets
import sys
from pathlib import Path


def _simulate(folder: Path, job: str) -> None:
    from specmmd.experiments.plan import Plan
    from specmmd.experiments.simulate import simulate
    from specmmd.experiments.store import read_settings

    settings = read_settings(folder)
    for work in Plan(settings).jobs[job]:
        simulate(settings, work)


def _summarise(folder: Path) -> None:
    from specmmd._files import write_atomically
    from specmmd.experiments.claims import claims_table
    from specmmd.experiments.export import provenance
    from specmmd.experiments.results import Results, to_csv
    from specmmd.experiments.store import write_record

    results = Results(folder)
    write_atomically(folder / "claims.csv", to_csv(claims_table(results)))
    write_record(folder / "provenance.json", provenance(results.settings))


def _report(folder: Path, output: Path, notebooks: Path) -> None:
    from specmmd.experiments.report import write_report

    write_report(folder, output, notebooks)
    print(f"The report is {output}")


def _publish(folder: Path, target: Path) -> None:
    from specmmd.experiments.export import publish
    from specmmd.experiments.results import Results

    publish(Results(folder), target)


def _verify(folder: Path, seed: int | None, samples: int, mnist_folder: Path | None) -> None:
    from specmmd._core.checks import whole_number
    from specmmd.experiments.verify import verify

    samples = whole_number("samples", samples, 1)
    seed = secrets.randbelow(10**6) if seed is None else whole_number("seed", seed, 0)
    print(f"Verifying {folder} with seed {seed}", flush=True)
    findings = verify(folder, seed=seed, samples=samples, mnist_folder=mnist_folder)
    print(findings)
    if findings.mismatches:
        sys.exit(1)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m specmmd.experiments")
    commands = parser.add_subparsers(required=True)

    def command(run: object, name: str, purpose: str) -> argparse.ArgumentParser:
        subparser = commands.add_parser(name, help=purpose)
        subparser.add_argument("folder", type=Path, help="a folder of results")
        subparser.set_defaults(run=run)
        return subparser

    command(_simulate, "simulate", "run what one job lacks").add_argument("job")
    command(_summarise, "summarise", "write the claims table and the provenance")
    command(_publish, "publish", "copy a full run").add_argument("target", type=Path)
    report = command(_report, "report", "write the HTML report")
    report.add_argument("output", type=Path)
    report.add_argument("--notebooks", type=Path, default=Path("notebooks"))
    verify = command(_verify, "verify", "check stored results against the code")
    verify.add_argument("--seed", type=int)
    verify.add_argument("--samples", type=int, default=210)
    verify.add_argument("--mnist-folder", type=Path)

    options = vars(parser.parse_args(arguments))
    try:
        options.pop("run")(**options)
    except (ValueError, OSError) as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    main()
