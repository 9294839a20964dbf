"""The ``specmmd`` command. It imports the library only once there is work, so help is instant."""

import argparse
import ast
import atexit
import gc
import io
import json
import math
import os
import re
import shlex
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from specmmd._cli.arguments import make_parser
from specmmd._files import require_writable, write_atomically

if TYPE_CHECKING:
    from specmmd.comparison import Comparison

_DIALECT = ("sep", "encoding", "skip_rows", "header_rows", "sheet")
_NOTATION = ("decimal", "thousands", "date_format")
_COLUMNS = ("by", "strata", "clusters", "ignore", "keep", "categorical", "use_rep", "layer")
_DATA_SUFFIXES = ".csv .tsv .parquet .npy .json .jsonl .xlsx .feather .gz .h5ad"
_KEYWORD = re.compile(
    r"\b(by|groups|strata|clusters|ignore|keep|categorical|decimal|thousands|na_values|date_format"
    r"|n_resamples|smallest_p|reference|within|use_rep|layer)=(\[.*\](?=, or else)|(?=(\S?)))"
)
# Below this level, permutations are drawn only while the p-value stays small.
_LEAST_FIXED_LEVEL = 1e-4


def main(arguments: Sequence[str] | None = None) -> int:
    parser = make_parser()
    options = parser.parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if arguments is None:
        # The process is ours. Searching the imported modules for garbage, over and over and again
        # on exit, would take a tenth of a small comparison's time.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    try:
        return _compare(options) if options.command == "compare" else _screen(options)
    except (ValueError, OSError) as error:
        parser.error(_with_flags(str(error)).replace(" of the table", f" of {options.files[0]}"))
    except MemoryError:
        parser.error("out of memory; compare fewer rows or columns")
    except Exception as error:
        # A traceback would exit with 1, which a pipeline reads as a difference.
        parser.error(f"unexpected {type(error).__name__}: {error}")
    except KeyboardInterrupt:
        return 130


def _compare(options: argparse.Namespace) -> int:
    files, alpha = options.files, options.fail_below
    if (options.by is None) == (len(files) == 1):
        raise ValueError("give two or more files, or else one and its column of groups as --by")
    resamples, smallest_p = _permutations(options)
    tables, said = _read(options)

    from dataclasses import replace

    from specmmd.comparison import compare

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*smallest possible p-value")  # It is among the notes.
        found = compare(
            *tables,
            groups=options.groups or (_names(files) if options.by is None else None),
            n_resamples=resamples,
            smallest_p=smallest_p,
            **_keywords(options),
        )
    found = replace(found, notes=tuple(map(_with_flags, found.notes)))
    if options.report:
        write_atomically(options.report, found.to_html())
    reasons = _failures(found, options)
    if found.schema_changes and (alpha or options.fail_above_auc) and not options.fail_on_schema:
        gate = "--fail-below" if alpha else "--fail-above-auc"
        passed = f"{gate} passes over schema changes ({found.schema_changes[0]})"
        said.append(f"warning: {passed}; add --fail-on-schema to fail on them")
    _remark(said + reasons)
    _say(sys.stdout, f"{json.dumps(found.to_dict(), indent=2) if options.json else found}\n")
    return int(bool(reasons))


def _screen(options: argparse.Namespace) -> int:
    gate = options.fail_below
    if gate and options.alpha not in (None, gate):
        raise ValueError("--fail-below sets the level too; leave out --alpha")
    alpha = options.alpha or gate or 0.05
    (table,), said = _read(options)
    _remark(said)

    from specmmd._present import ScreenReport, screen_as_page
    from specmmd.screening import screen

    def warn_at_once(message: Warning | str, *_: Any, **__: Any) -> None:
        if (gate or options.fail_above_auc) and "allows no discovery" in str(message):
            raise ValueError(f"no gate could trip, since {message}")
        _remark([f"warning: {message}"])

    with warnings.catch_warnings(action="default", category=UserWarning):
        warnings.showwarning = warn_at_once
        found = screen(
            table,
            reference=options.reference,
            within=options.within,
            adjust=options.adjust,
            alpha=alpha,
            groups=options.groups or None,
            n_resamples=options.resamples,
            smallest_p=options.smallest_p,
            **_keywords(options),
        )
    found["note"] = found["note"].map(_with_flags)
    notes = list(map(_with_flags, found.attrs["notes"]))
    shown = ScreenReport(found, options.adjust, alpha, found.attrs["reference"], notes)
    if options.report:
        write_atomically(options.report, screen_as_page(shown))
    reasons = []
    if gate and (count := len(shown.discoveries)):
        reasons.append(f"adjusted p-values within --fail-below {gate}: {count:,}")
    if (most := options.fail_above_auc) and (count := (shown.discoveries["auc_low"] > most).sum()):
        reasons.append(f"discoveries whose interval is above --fail-above-auc {most}: {count:,}")
    _remark([*notes, *reasons] if options.json else reasons)
    _say(sys.stdout, f"{json.dumps(shown.records(), indent=2) if options.json else shown.text()}\n")
    return int(bool(reasons))


def _permutations(options: argparse.Namespace) -> tuple[int, float | None]:
    """The number of resamples and the smallest p-value, such that --fail-below can be reached."""
    alpha, resamples, smallest_p = options.fail_below, options.resamples, options.smallest_p
    if alpha and resamples is None and smallest_p is None:
        if alpha >= _LEAST_FIXED_LEVEL:
            return max(999, math.ceil(2 / alpha) - 1), None
        smallest_p = max(alpha / 2, 1e-7)
    resamples = 999 if resamples is None else resamples
    if alpha and alpha * (resamples + 1) < 1 and (smallest_p or 1) > alpha:
        given = f"--smallest-p {smallest_p}" if smallest_p else f"--resamples {resamples}"
        raise ValueError(f"{given} can never reach {alpha}; change it or omit it")
    return resamples, smallest_p


def _read(options: argparse.Namespace) -> tuple[list[Any], list[str]]:
    """The tables, and what there is to say about how they were read."""
    if options.files.count(Path("-")) > 1:
        raise ValueError("standard input can be only one of the files")
    _check_report(options.report, options.files)
    by_file = {name: _by_file(options, name) for name in _DIALECT + _NOTATION}

    from specmmd._tables import Dialect, read, share_names

    with warnings.catch_warnings(record=True) as remarks:
        warnings.simplefilter("always", UserWarning)
        tables = [
            read(path, Dialect(**{name: by_file[name][i] for name in _DIALECT if by_file[name]}))
            for i, path in enumerate(options.files)
        ]
        share_names(tables)
    return tables, [str(remark.message) for remark in remarks[:10]]


def _keywords(options: argparse.Namespace) -> dict[str, Any]:
    """Those that both commands hand on as they are."""
    notation = {name: _by_file(options, name) or None for name in _NOTATION}
    columns = {name: getattr(options, name) for name in _COLUMNS}
    return columns | notation | {"na_values": options.na_values, "rng": options.seed}


def _failures(found: "Comparison", options: argparse.Namespace) -> list[str]:
    """A line for each gate that trips."""
    reasons = []
    if options.fail_below and found.pvalue <= options.fail_below:
        reasons.append(f"p = {found.pvalue:.3g} is within --fail-below {options.fail_below}")
    if options.fail_above_auc and (low := found.auc_interval[0]) > options.fail_above_auc:
        interval = f"the AUC's interval, {low:.3f} to {found.auc_interval[1]:.3f},"
        reasons.append(f"{interval} is above --fail-above-auc {options.fail_above_auc}")
    if options.fail_on_schema:
        reasons += [f"schema change: {change}" for change in found.schema_changes[:20]]
    return reasons


def _remark(lines: list[str]) -> None:
    _say(sys.stderr, "".join(f"specmmd: {line}\n" for line in lines))


def _say(stream: TextIO, text: str) -> None:
    """A reader that stops early, as head does, leaves the exit status as it is."""
    try:
        print(text, end="", file=stream, flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _check_report(report: Path | None, files: list[Path]) -> None:
    if report is None:
        return
    if report.is_dir() or not report.resolve().parent.is_dir():
        raise ValueError(f"--report {report} must be a file in a folder that exists")
    data = report.resolve().suffix.lower() in _DATA_SUFFIXES.split()
    if data or any(report.exists() and path.exists() and report.samefile(path) for path in files):
        raise ValueError(f"--report {report} names a data file; give a name that ends in .html")
    try:
        require_writable(report)
    except OSError as error:
        raise ValueError(f"--report {report} cannot be written ({error.strerror})") from None


def _by_file(options: argparse.Namespace, name: str) -> list[Any]:
    values, count = getattr(options, name) or [], len(options.files)
    if len(values) not in (0, 1, count):
        raise ValueError(f"give --{name.replace('_', '-')} once, or once for each file")
    return values * count if len(values) == 1 else values


def _names(files: list[Path]) -> list[str]:
    files = [Path("standard input") if path == Path("-") else path for path in files]
    for names in ([path.name for path in files], list(map(str, files))):
        if len(set(names)) == len(files):
            return names
    return [f"{path.name} ({number})" for number, path in enumerate(files, 1)]


def _with_flags(message: str) -> str:
    """The library's messages name keywords, as in ``ignore=``; here they are flags."""

    def flag(match: re.Match[str]) -> str:
        name = match[1].removeprefix("n_").replace("_", "-")
        if match[2]:
            return f"--{name} {shlex.join(ast.literal_eval(match[2]))}"
        return f"--{name}" + " " * (match[3] not in ".,;")

    return _KEYWORD.sub(flag, message).replace("n_resamples", "--resamples")
