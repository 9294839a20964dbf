"""Writing files so that a crash leaves the old one or the new one, never a part."""

import errno
import os
import shutil
import uuid
from contextlib import suppress
from pathlib import Path


def write_atomically(path: Path, content: bytes | str) -> None:
    """A symbolic link is written through, and a file that is replaced keeps its permissions."""
    data = content.encode() if isinstance(content, str) else content
    if _is_stream(path):
        path.write_bytes(data)
        return
    path = resolved(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft(path)
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def require_writable(path: Path) -> None:
    """Raise now the `OSError` that writing would raise after the work."""
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    if not _is_stream(path):
        draft = _draft(resolved(path))
        draft.touch()
        draft.unlink()


def resolved(path: Path) -> Path:
    """Where a path leads. A loop of links is an `OSError` in every version of Python."""
    with suppress(FileNotFoundError):
        path.stat()
    return path.resolve()


def _is_stream(path: Path) -> bool:
    """A pipe or a device must not be replaced by a file."""
    return path.is_fifo() or path.is_char_device()


def _draft(path: Path) -> Path:
    return path.with_name(f".{path.name[:50]}.{uuid.uuid4().hex}.part")
