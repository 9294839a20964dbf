"""Errors and notes as values, so that Python and the command can each name options their own way.

Users' own text is only ever inserted. Nothing searches or rewrites it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from string import Formatter
from typing import Any, LiteralString


@dataclass(frozen=True)
class Option:
    """An argument that a message names, perhaps with a value. A ``bare`` one has no ``=``."""

    name: str
    value: Any = None
    bare: bool = False


Spelling = Callable[[Option], str]


def as_keyword(option: Option) -> str:
    if option.value is not None:
        return f"{option.name}={option.value!r}"
    return option.name if option.bare else f"{option.name}="


class Phrase:
    """A template for `str.format`, in which a named field such as ``{ignore}`` is that option.

    The other fields take ``parts``, which may be options, phrases and messages themselves.
    """

    def __init__(self, template: LiteralString, *parts: Any) -> None:
        self._template, self._parts = template, parts

    def render(self, spell: Spelling) -> str:
        names = [name for _, name, _, _ in Formatter().parse(self._template) if name]
        parts = (render(part, spell) for part in self._parts)
        return self._template.format(*parts, **{name: spell(Option(name)) for name in names})


Text = str | Phrase


def joined(separator: LiteralString, parts: Sequence[Text]) -> Phrase:
    return Phrase(separator.join("{}" for _ in parts), *parts)


@dataclass(frozen=True)
class Message:
    """What is wrong and what to do about it, as two clauses."""

    cause: Text
    remedy: Text = ""

    def render(self, spell: Spelling) -> str:
        return "; ".join(render(part, spell) for part in (self.cause, self.remedy) if part)

    def __str__(self) -> str:
        return self.render(as_keyword)


class Note(Message):
    """A caution that comes with a result, and what to do about it, as sentences."""

    def render(self, spell: Spelling) -> str:
        text = " ".join(render(part, spell) for part in (self.cause, self.remedy) if part)
        return text[0].upper() + text[1:]


def render(part: Any, spell: Spelling) -> Any:
    """An option, a phrase or a message as text, and anything else as it is."""
    if isinstance(part, Option):
        return spell(part)
    return part.render(spell) if isinstance(part, Phrase | Message) else part


class Complaint(Exception):
    """An error or a warning that keeps its `Message`. Its text is in Python's words."""

    def __init__(self, cause: Text, remedy: Text = "") -> None:
        self.message = Message(cause, remedy)
        super().__init__(str(self.message))


class InputError(Complaint, ValueError):
    """Data or options that cannot be used."""


class InputWarning(Complaint, UserWarning):
    """Something that was assumed or passed over in reading a file."""
