"""A folder of results as pages to read: the report, and the notebooks that it links to."""

from specmmd.experiments._report.report import KINDS, write_report

__all__ = ["KINDS", "write_report"]
