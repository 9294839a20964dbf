"""The command line: arguments, exit statuses, and messages in the command's words."""

from specmmd._cli.command import main

__all__ = ["main"]
