"""The book that `make book` built, in a real browser with no network."""

import re
import shutil
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import sync_playwright

from support import ROOT

BOOK = ROOT / "results" / "book"
pytestmark = pytest.mark.skipif(not (BOOK / "index.html").exists(), reason="run make book first")


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("neither chromium nor google-chrome is installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    page, failures = browser.new_page(offline=True, viewport={"width": 400, "height": 800}), []
    page.on("requestfailed", lambda request: failures.append(request.url))
    yield page
    page.close()
    assert not failures


def test_every_link_and_resource_is_in_the_book():
    pages = [BOOK / "index.html", *BOOK.glob("[nd]*/**/*.html")]
    assert len(pages) > len(list(ROOT.glob("notebooks/*.ipynb")))
    for path in pages:
        for tag, target in re.findall(
            r'<(\w+)[^>]*? (?:href|src)="([^"]+)', path.read_text("utf-8")
        ):
            parts = urlsplit(target)
            if parts.scheme:
                assert tag == "a" or parts.scheme == "data", f"{path.name} loads {target}"
            else:
                assert (path.parent / unquote(parts.path)).exists(), f"{path.name}: {target}"


@pytest.mark.parametrize("name", ["figure_1a", "as_published", "polynomial_rates", "statistic"])
def test_formulas_and_figures_show_in_a_narrow_window(page, name):
    page.goto((BOOK / "notebooks" / f"{name}.html").as_uri())
    page.evaluate("MathJax.startup.promise")
    assert page.locator("mjx-container").count() == page.locator("article .math").count() > 0
    assert page.locator("mjx-merror").count() == 0
    assert "$" not in page.inner_text("article")
    assert min(page.eval_on_selector_all("article img", "all => all.map(one => one.naturalWidth)"))
    assert page.evaluate("document.documentElement.scrollWidth") <= 400


def test_search_finds_the_api_and_the_notebooks(page):
    page.goto(f"{(BOOK / 'search.html').as_uri()}?q=spectral_test")
    page.wait_for_selector("ul.search a[href*='api.html']")
    page.wait_for_selector("ul.search a[href*='notebooks/']")
