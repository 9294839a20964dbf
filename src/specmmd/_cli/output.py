"""Writing to the terminal, with the library's options spelt as flags."""

import os
import shlex
import sys
from typing import TextIO

from specmmd._core.messages import Complaint, Option


def as_flag(option: Option) -> str:
    flag = "--" + option.name.removeprefix("n_").replace("_", "-")
    if isinstance(option.value, list):
        return f"{flag} {shlex.join(option.value)}"
    return flag if option.value is None else f"{flag} {option.value!r}"


def in_flags(complaint: Exception | str) -> str:
    """An error or a warning in the command's words."""
    return complaint.message.render(as_flag) if isinstance(complaint, Complaint) else str(complaint)


def tell(lines: list[str]) -> None:
    write(sys.stderr, "".join(f"specmmd: {line}\n" for line in lines))


def write(stream: TextIO, text: str) -> None:
    """Write the text. A reader that stops early, as head does, leaves the exit status as it is."""
    try:
        print(text, end="", file=stream, flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
