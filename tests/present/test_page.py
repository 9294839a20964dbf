"""The report, as markup and in a real browser."""

import base64
import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import specmmd
from specmmd._cli import main

HOSTILE = "<script>document.title='ran'</script>$\\frac{$"
ARMS = {"control": "_<b>対照", "treated": '"><img src=x>\x1b[2J'}


@pytest.fixture
def found(table):
    table["arm"] = table["arm"].map(ARMS)
    table.index = [f"<i>{number}" for number in range(160)]
    table = table.rename(columns={"weight": HOSTILE}).assign(**{"<u>": "</table>"})
    return specmmd.compare(table, by="arm", n_resamples=99, rng=0)


def tags(markup):
    seen = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: seen.append((tag, dict(attributes)))
    parser.feed(markup)
    return seen


def test_data_stay_text_and_nothing_is_fetched(found):
    for markup in (found.to_html(), found._repr_html_()):
        elements = tags(markup)
        assert not {"script", "b", "i", "u"} & {tag for tag, _ in elements}
        links = [
            value for _, one in elements for key, value in one.items() if key in ("src", "href")
        ]
        assert all(link.startswith("data:") for link in links)
    picture = ElementTree.fromstring(base64.b64decode(re.search('base64,([^"]+)', markup)[1]))
    assert "_<b>対照" in "".join(picture.itertext())
    assert "\x1b" not in str(found)


def test_plots_of_several_groups_dates_and_categories(table):
    table["arm"] = table["city"]
    figure = specmmd.compare(table[["arm", "born", "smoker"]], by="arm", rng=0).plot()
    titles = [axes.get_title() for axes in figure.axes]
    assert {title.split(" (")[0] for title in titles} >= {"born", "smoker", "Evidence by scale"}
    assert "Held-out rows along the witnesses" in titles


def test_the_columns_come_before_the_null_distribution(found):
    titles = [axes.get_title() for axes in found.plot().axes]
    assert titles[0].startswith("<script>")
    assert "shuffled" in titles[-1]


@pytest.fixture(scope="module")
def screened(tmp_path_factory):
    """The report of a screen of 46 comparisons, under the same hostile names."""
    names = np.repeat([HOSTILE, *ARMS.values(), *map(str, range(43)), "none"], 10)
    cells = pd.DataFrame({"<u>": np.random.default_rng(0).normal(size=470), "arm": names})
    cells.loc[:9, "<u>"] += 9
    data, page = (tmp_path_factory.mktemp("screen") / name for name in ("cells.csv", "page.html"))
    cells.to_csv(data, index=False)
    options = ["--by", "arm", "--reference", "none", "--resamples", "99", "--report", str(page)]
    assert main(["screen", str(data), *options]) == 0
    return page.read_text(encoding="utf-8")


def test_a_screens_page_ranks_the_sizes_and_keeps_names_as_text(screened):
    assert not {"script", "b", "i", "u"} & {tag for tag, _ in tags(screened)}
    assert [tag for tag, _ in tags(screened)].count("tr") == 1 + 46
    picture = ElementTree.fromstring(base64.b64decode(re.search('base64,([^"]+)', screened)[1]))
    texts = [one.strip() for one in picture.itertext() if one.strip()]
    assert texts[texts.index("AUC, with its 95% interval") + 1].startswith("<script>")
    assert "All 46, in the same order" in texts


@pytest.mark.parametrize("title", ["Comparison", "Screen"])
def test_in_a_browser(title, found, tmp_path, request):
    browser = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if browser is None:
        pytest.skip("neither chromium nor google-chrome is installed")
    report = request.getfixturevalue("screened") if title == "Screen" else found.to_html()
    # The page's own policy forbids scripts, so the probe sits in a page that frames it.
    (tmp_path / "report.html").write_text(report, encoding="utf-8")
    (tmp_path / "probe.html").write_text("""<iframe src="report.html" width="400" onload="
        const page = this.contentDocument, image = page.images[0];
        document.title = [page.title, page.images.length, image.naturalWidth > 0,
            page.documentElement.scrollWidth <= 400, page.body.innerText.includes('<script>')];
    "></iframe>""")
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--allow-file-access-from-files"]
    flags += ["--disable-background-networking", f"--user-data-dir={tmp_path / 'profile'}"]
    command = [browser, *flags, "--dump-dom", (tmp_path / "probe.html").as_uri()]
    page = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    assert f"<title>{title},1,true,true,true</title>" in page
