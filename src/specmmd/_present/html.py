"""What the pages share. Names and values from the data are always escaped."""

from typing import Any

import jinja2

from specmmd import __version__
from specmmd._present.comparison_words import MARK


def fill(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("specmmd._present", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    return environment.get_template(template).render(version=__version__, mark=MARK, **values)
