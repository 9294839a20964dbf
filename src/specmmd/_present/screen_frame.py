"""The data frame that a screen returns, which shows itself as a report."""

from collections.abc import Callable
from typing import Any, ClassVar, Self

import pandas as pd

from specmmd._present.rendering import screen_as_figure, screen_as_page
from specmmd._present.screen_text import ScreenReport


class ScreenFrame(pd.DataFrame):  # type: ignore[misc]
    """Frames derived from this one are plain, since the report would not be true of them.

    For the same reason it shows itself as a plain frame once it has been changed in place.
    """

    _metadata: ClassVar[list[str]] = ["_report"]
    _report: ScreenReport | None = None
    # It holds the user's table, so it is not pickled.
    _compare: Callable[[Any, Any], Any] | None = None

    @classmethod
    def of(cls, report: ScreenReport, compare: Callable[[Any, Any], Any]) -> Self:
        frame = cls(report.table, copy=True)
        frame.attrs, frame._report = report.table.attrs, report
        frame._compare = compare
        return frame

    def comparison(self, group: Any, within: Any = None) -> Any:
        """The whole `Comparison` for one group, in one value of ``within`` if that was given."""
        if self._compare is None:
            raise ValueError("a pickled screen has lost its table; run the screen again")
        return self._compare(group, within)

    @property
    def plot(self) -> Any:
        """With no arguments, the comparisons ranked by size. Otherwise pandas' own plots."""
        return _Plots(self)

    def __repr__(self) -> str:
        report = self._current_report()
        return report.text(_most_rows()) if report else super().__repr__()

    def _repr_html_(self) -> str | None:
        report = self._current_report()
        return screen_as_page(report, _most_rows()) if report else super()._repr_html_()

    def _current_report(self) -> ScreenReport | None:
        return self._report if self._report and self._report.table.equals(self) else None


class _Plots(pd.plotting.PlotAccessor):  # type: ignore[misc]
    def __init__(self, frame: ScreenFrame) -> None:
        super().__init__(frame)
        self._report = frame._report

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        if arguments or options or not self._report:
            return super().__call__(*arguments, **options)
        return screen_as_figure(self._report)


def _most_rows() -> int:
    return pd.get_option("display.max_rows") or 2**63
