"""Where the ``specmmd`` script of an earlier installation looks for the command."""

from specmmd._cli import main

__all__ = ["main"]
