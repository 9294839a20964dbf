"""The examples in the manual run as they stand."""

import re

from support import ROOT, code_blocks


def test_library_page(capsys):
    exec("\n".join(code_blocks("docs/library.md", "python")), {})
    assert capsys.readouterr().out.count("p-value") == 5


def test_readme_example_prints_what_it_shows(capsys):
    exec(code_blocks("README.md", "python")[0], {})
    assert capsys.readouterr().out == code_blocks("README.md", "text")[0]


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
