"""Sphinx's settings for `make book`. The source is the repository, as a git host shows it."""

import shutil
from pathlib import Path

ROOT = Path(__file__).parents[2]

project = html_title = "specmmd"
author = "the specmmd contributors"
html_show_copyright = False
root_doc = "README"
include_patterns = ["README.md", "docs/*.md", "docs/book/api.rst", "notebooks/*.ipynb"]
exclude_patterns = [".venv", "results", "**/.ipynb_checkpoints"]

# The last of these ships MathJax and its fonts, so that formulas need no network.
extensions = ["myst_nb", "sphinx.ext.autodoc", "numpydoc", "sphinx-mathjax-offline"]
nb_execution_mode = "off"
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
default_role = "py:obj"
autodoc_typehints = "none"
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
numpydoc_show_class_members = False

html_theme = "sphinx_book_theme"
html_theme_options = {"use_download_button": False, "use_fullscreen_button": False}
html_context = {"default_mode": "light"}
html_static_path = ["static"]
html_css_files = ["book.css"]
html_copy_source = False
# A summary would be fetched, which a browser refuses for a page that it opened as a file.
html_show_search_summary = False


def linked_pages(page: str, pattern: str) -> list[str]:
    """The pages that match, in the order in which another page links to them."""
    text = (ROOT / page).read_text(encoding="utf-8")
    paths = sorted(ROOT.glob(pattern), key=lambda path: text.rfind(f"{path.name})"))
    return [path.relative_to(ROOT).with_suffix("").as_posix() for path in paths]


def add_contents(app, name, source):
    if name == root_doc:
        for caption, pages in [
            ("Notebooks", linked_pages("notebooks/index.ipynb", "notebooks/*.ipynb")),
            ("Manual", [*linked_pages("README.md", "docs/*.md"), "docs/book/api"]),
        ]:
            lines = ["", "```{toctree}", ":hidden:", f":caption: {caption}", *pages, "```", ""]
            source[0] += "\n".join(lines)


def add_front_page(app, error):
    if error is None:
        shutil.copyfile(app.outdir / f"{root_doc}.html", app.outdir / "index.html")


def setup(app):
    app.connect("source-read", add_contents)
    app.connect("build-finished", add_front_page)
