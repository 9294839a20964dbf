"""The ``specmmd`` command. It imports the library only once there is work, so help is instant."""

import atexit
import gc
import io
import sys
from collections.abc import Sequence

from specmmd._cli import compare, screen
from specmmd._cli.arguments import make_parser
from specmmd._cli.output import in_flags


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
        return (compare if options.command == "compare" else screen).run(options)
    except (ValueError, OSError) as error:
        parser.error(in_flags(error))
    except MemoryError:
        parser.error("out of memory; compare fewer rows or columns")
    except Exception as error:
        # A traceback would exit with 1, which a pipeline reads as a difference.
        parser.error(f"unexpected {type(error).__name__}: {error}")
    except KeyboardInterrupt:
        return 130
