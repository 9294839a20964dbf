"""The examples in the manual run as they stand."""

import json
import re

import pytest

from support import ROOT, code_blocks


def test_library_page(capsys):
    exec("\n".join(code_blocks("docs/library.md", "python")), {})
    assert capsys.readouterr().out.count("p-value") == 5


@pytest.mark.parametrize("page", ["pooled", "screen", "theory"])
def test_other_pages(page, capsys):
    exec("\n".join(code_blocks(f"docs/{page}.md", "python")), {})
    assert re.search(r"\d", capsys.readouterr().out)


def test_readme_examples_print_what_they_show(capsys):
    for code, shown in zip(
        *(code_blocks("README.md", kind) for kind in ("python", "text")), strict=True
    ):
        exec(code, {})
        assert capsys.readouterr().out == shown


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_tutorial():
    cells = json.loads((ROOT / "notebooks" / "tutorial.ipynb").read_bytes())["cells"]
    names = {}
    exec("\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "code"), names)
    assert names["wrong"].pvalue <= 0.05 < names["right"].pvalue
