"""Stored JSON documents, and the settings that are kept beside a run's results."""

import gzip
import json
import os
import zlib
from pathlib import Path
from typing import Any

from specmmd._files import write_atomically
from specmmd.experiments._runner.settings import Settings, validate

FORMAT = 2


def read_record(path: Path) -> dict[str, Any]:
    """A stored JSON document, compressed if its name says so, of a format that this code reads."""
    try:
        content = path.read_bytes()
        record: dict[str, Any] = json.loads(
            gzip.decompress(content) if path.suffix == ".gz" else content
        )
        found = record["format"]
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged ({error}); delete it to compute it anew") from None
    if found not in range(1, FORMAT + 1):
        raise ValueError(f"{path} has format {found}; this version reads up to {FORMAT}; upgrade")
    return record


def write_record(path: Path, record: dict[str, Any]) -> None:
    record = {"format": FORMAT, **record}
    if path.suffix == ".gz":
        text = json.dumps(record, separators=(",", ":"))
        write_atomically(path, gzip.compress(text.encode(), mtime=0))
    else:
        write_atomically(path, json.dumps(record, indent=1, ensure_ascii=False) + "\n")


def write_settings(folder: Path, settings: Settings, name: str | None = None) -> None:
    """Leave the settings beside the results, so that the folder can be read on its own.

    With a ``name`` they are one experiment's, as its notebook's parameters changed them.
    """
    root = Path(os.path.relpath(settings.root.resolve(), folder.resolve())).as_posix()
    record = {"root": root, "settings": settings.model_dump(mode="json")}
    write_record(settings_path(folder, name), record)


def read_settings(folder: Path, name: str | None = None) -> Settings:
    path = settings_path(folder, name)
    if not path.is_file():
        raise ValueError(f"{folder} holds no results: it has no settings.json; run make figures")
    record = read_record(path)
    root = Path(os.path.relpath(folder.resolve() / record.get("root", "../..")))
    return validate(Settings, {**record["settings"], "results": folder, "root": root}, "")


def settings_path(folder: Path, name: str | None = None) -> Path:
    return folder / "settings.json" if name is None else folder / "changed" / f"{name}.json"
