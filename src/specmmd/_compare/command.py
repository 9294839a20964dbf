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
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TextIO

from specmmd import __version__
from specmmd._files import require_writable, write_atomically

if TYPE_CHECKING:
    from specmmd.comparison import Comparison

_DIALECT = ("sep", "encoding", "skip_rows", "header_rows", "sheet")
_NOTATION = ("decimal", "thousands", "date_format")
_DATA_SUFFIXES = (".csv", ".tsv", ".parquet", ".npy", ".json", ".jsonl", ".xlsx", ".feather", ".gz")
_KEYWORD = re.compile(
    r"\b(by|groups|strata|clusters|ignore|keep|categorical|decimal|thousands|na_values|date_format"
    r"|n_resamples)=(\[.*\](?=, or else)|(?=(\S?)))"
)
_EXAMPLES = """\
examples:
  specmmd compare before.csv after.csv --report report.html
  specmmd compare cells.csv --by condition --strata batch --ignore plate
  specmmd compare reference.csv today.csv --fail-below 0.01 --fail-on-schema

Exit status: 0 if the comparison ran, 1 if a --fail option found what it looks for, 2 for an error.
"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"specmmd: {' '.join(message.split())}\n")


def _checked(kind: Callable[[str], Any], allowed: Callable[[Any], bool], what: str) -> Any:
    def convert(text: str) -> Any:
        try:
            if allowed(value := kind(text)):
                return value
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"{text!r} is not {what}")

    return convert


def _parser() -> _Parser:
    parser = _Parser(prog="specmmd", description="Do these tables come from one distribution?")
    parser.add_argument("--version", action="version", version=f"specmmd {__version__}")
    command = parser.add_subparsers(required=True, metavar="compare").add_parser(
        "compare",
        help="compare tables, or the groups of one, and say where they differ",
        description="Compare tables, or the groups of one, and say where they differ. The rows\n"
        "must be independent, apart from what --strata and --clusters declare.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    count = _checked(int, lambda number: number >= 0, "a whole number from 0")
    letter = _checked(
        lambda text: "\t" if text in ("tab", r"\t") else text,
        lambda text: len(text) == 1 and text not in '"\r\n',
        "one character",
    )
    several: Any = {"nargs": "+", "action": "extend", "default": []}
    command.add_argument(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="delimited text, JSON, Excel, Parquet, Feather or .npy; - is standard input",
    )

    add = command.add_argument_group("what to compare").add_argument
    add("--by", metavar="COL", help="the column of groups, for one file")
    add("--groups", metavar="NAME", **several, help="the groups to compare, or names for the files")
    add("--strata", metavar="COL", action="append", help="batches or pairs: compare within each")
    add("--clusters", metavar="COL", action="append", help="donors: rows that belong together")
    add("--ignore", metavar="COL", **several, help="columns to leave out")
    add("--keep", metavar="COL", **several, help="columns to compare, whatever they look like")
    add("--categorical", metavar="COL", **several, help="columns of codes, not of quantities")

    add = command.add_argument_group("the answer").add_argument
    add("--json", action="store_true", help="print one JSON object and nothing else")
    add("--report", type=Path, metavar="PAGE", help="also write a self-contained HTML page")
    level = _checked(float, lambda alpha: 1e-4 <= alpha < 1, "a level from 0.0001 to below 1")
    add("--fail-below", type=level, metavar="ALPHA", help="exit with 1 if p is ALPHA or less")
    add("--fail-on-schema", action="store_true", help="exit with 1 on a schema change")
    add("--seed", type=count, default=0, metavar="N", help="of the permutations (default 0)")
    add("--resamples", type=count, metavar="B", help="default 999, or enough to reach ALPHA")

    when = "Needed only where a file can be read in two ways. Give each once, or once a file."
    add = command.add_argument_group("reading files", when).add_argument
    add("--sep", type=letter, action="append", metavar="CHAR", help="what separates the cells")
    add("--decimal", action="append", choices=[".", ","], metavar="CHAR", help="a point or a comma")
    add("--thousands", action="append", metavar="CHAR", help="what groups digits, as in 1,000")
    add("--encoding", action="append", metavar="NAME", help="default UTF-8")
    add("--skip-rows", type=count, action="append", metavar="N", help="lines above the header")
    add("--header-rows", type=count, action="append", metavar="N", help="0, 1, or 2 with units")
    add("--sheet", action="append", metavar="NAME", help="of a spreadsheet")
    add("--date-format", action="append", metavar="FORMAT", help="such as %%d/%%m/%%Y")
    add("--na-values", metavar="WORD", **several, help="more words for missing, in all files")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if arguments is None:
        # The process is ours. Searching the imported modules for garbage, over and over and again
        # on exit, would take a tenth of a small comparison's time.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    try:
        return _compare(options)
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
    if files.count(Path("-")) > 1:
        raise ValueError("standard input can be only one of the files")
    _check_report(options.report, files)
    by_file = {name: _by_file(options, name) for name in _DIALECT + _NOTATION}
    resamples = options.resamples
    if resamples is None:
        resamples = max(999, math.ceil(2 / alpha) - 1) if alpha else 999
    if alpha and alpha * (resamples + 1) < 1:
        raise ValueError(f"--resamples {resamples} can never reach {alpha}; raise it or omit it")

    from dataclasses import replace

    from specmmd._compare.tables.reading import Dialect, read, share_names
    from specmmd.comparison import compare

    with warnings.catch_warnings(record=True) as remarks:
        warnings.simplefilter("always", UserWarning)
        tables = [
            read(path, Dialect(**{name: by_file[name][i] for name in _DIALECT if by_file[name]}))
            for i, path in enumerate(files)
        ]
        share_names(tables)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*smallest possible p-value")  # It is among the notes.
        found = compare(
            *tables,
            by=options.by,
            groups=options.groups or (_names(files) if options.by is None else None),
            strata=options.strata,
            clusters=options.clusters,
            ignore=options.ignore,
            keep=options.keep,
            categorical=options.categorical,
            **{name: by_file[name] or None for name in _NOTATION},
            na_values=options.na_values,
            n_resamples=resamples,
            rng=options.seed,
        )
    found = replace(found, notes=tuple(map(_with_flags, found.notes)))
    if options.report:
        write_atomically(options.report, found.to_html())
    reasons = _failures(found, options)
    said = [str(remark.message) for remark in remarks[:10]]
    if found.schema_changes and alpha and not options.fail_on_schema:
        passed = f"--fail-below passes over schema changes ({found.schema_changes[0]})"
        said.append(f"warning: {passed}; add --fail-on-schema to fail on them")
    _say(sys.stderr, "".join(f"specmmd: {line}\n" for line in said + reasons))
    _say(sys.stdout, f"{json.dumps(found.to_dict(), indent=2) if options.json else found}\n")
    return int(bool(reasons))


def _failures(found: "Comparison", options: argparse.Namespace) -> list[str]:
    """A line for each gate that trips."""
    reasons = []
    if options.fail_below and found.pvalue <= options.fail_below:
        reasons.append(f"p = {found.pvalue:.3g} is within --fail-below {options.fail_below}")
    if options.fail_on_schema:
        reasons += [f"schema change: {change}" for change in found.schema_changes[:20]]
    return reasons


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
    data = report.resolve().suffix.lower() in _DATA_SUFFIXES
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
