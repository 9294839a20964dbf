"""The ``specmmd`` command. It imports the library only once there is work, so help is instant."""

import argparse
import io
import json
import math
import re
import sys
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from specmmd import __version__
from specmmd._files import write_atomically

_BY_FILE = ("sep", "decimal", "thousands", "encoding", "skip_rows", "date_format")
_KEYWORD = re.compile(
    r"\b(by|groups|strata|clusters|ignore|keep|categorical|decimal|thousands|na_values|date_format"
    r"|n_resamples)=(?=(\S?))"
)
_EXAMPLES = """\
examples:
  specmmd compare before.csv after.csv --report report.html
  specmmd compare cells.csv --by condition --strata batch --ignore plate

Exit status: 0 if the comparison ran, 1 if --fail-below found a difference, 2 for an error.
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
        "files", nargs="+", type=Path, metavar="FILE", help="CSV, TSV, Parquet, .npy"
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
    add("--seed", type=count, default=0, metavar="N", help="of the permutations (default 0)")
    add("--resamples", type=count, metavar="B", help="default 999, or enough to reach ALPHA")

    add = command.add_argument_group("text files", "Give these once, or once a file.").add_argument
    add("--sep", type=letter, action="append", metavar="CHAR", help="default , ; | or tab")
    add("--decimal", action="append", choices=[".", ","], metavar="CHAR", help="default .")
    add("--thousands", action="append", metavar="CHAR", help="what groups digits, as in 1,000")
    add("--encoding", action="append", metavar="NAME", help="default UTF-8")
    add("--skip-rows", type=count, action="append", metavar="N", help="lines above the header")
    add("--date-format", action="append", metavar="FORMAT", help="such as %%d/%%m/%%Y")
    add("--na-values", metavar="WORD", **several, help="more words for missing, in all files")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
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
    _check_report(options.report, files)
    dialects = _dialects(options)
    resamples = options.resamples
    if resamples is None:
        resamples = max(999, math.ceil(2 / alpha) - 1) if alpha else 999
    if alpha and alpha * (resamples + 1) < 1:
        raise ValueError(f"--resamples {resamples} can never reach {alpha}; raise it or omit it")

    from dataclasses import replace

    from specmmd._compare.tables.reading import Dialect, read
    from specmmd.comparison import compare

    with warnings.catch_warnings(record=True) as remarks:
        warnings.simplefilter("always", UserWarning)
        tables = [read(path, Dialect(**one)) for path, one in zip(files, dialects, strict=True)]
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
            n_resamples=resamples,
            rng=options.seed,
        )
    found = replace(found, notes=tuple(map(_with_flags, found.notes)))
    if options.report:
        write_atomically(options.report, found.to_html())
    failed = alpha is not None and found.pvalue <= alpha
    said = [remark.message for remark in remarks[:10]]
    for line in said + [f"p = {found.pvalue:.3g} is within --fail-below {alpha}"] * failed:
        print(f"specmmd: {line}", file=sys.stderr)
    print(json.dumps(found.to_dict(), indent=2) if options.json else found)
    return int(failed)


def _check_report(report: Path | None, files: list[Path]) -> None:
    if report is None:
        return
    if report.is_dir() or not report.parent.is_dir():
        raise ValueError(f"--report {report} must be a file in a folder that exists")
    data = report.suffix.lower() in (".csv", ".tsv", ".parquet", ".npy")
    if data or any(report.exists() and path.exists() and report.samefile(path) for path in files):
        raise ValueError(f"--report {report} names a data file; give a name that ends in .html")


def _dialects(options: argparse.Namespace) -> list[dict[str, Any]]:
    dialects: list[dict[str, Any]] = [
        {"na_values": tuple(options.na_values)} for _ in options.files
    ]
    for name in _BY_FILE:
        if values := getattr(options, name):
            if len(values) not in (1, len(dialects)):
                raise ValueError(f"give --{name.replace('_', '-')} once, or once for each file")
            for index, dialect in enumerate(dialects):
                dialect[name] = values[index % len(values)]
    return dialects


def _names(files: list[Path]) -> list[str]:
    for names in ([path.name for path in files], list(map(str, files))):
        if len(set(names)) == len(files):
            return names
    return [f"{path.name} ({number})" for number, path in enumerate(files, 1)]


def _with_flags(message: str) -> str:
    """The library's messages name keywords, as in ``ignore=``; here they are flags."""

    def flag(match: re.Match[str]) -> str:
        name = match[1].removeprefix("n_").replace("_", "-")
        return f"--{name}" + " " * (match[2] not in ".,;")

    return _KEYWORD.sub(flag, message).replace("n_resamples", "--resamples")
