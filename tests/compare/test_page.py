"""The report, as markup and in a real browser."""

import base64
import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

import specmmd

HOSTILE = "<script>document.title='ran'</script>$\\frac{$"


@pytest.fixture
def found(table):
    table["arm"] = table["arm"].map({"control": "_<b>対照", "treated": '"><img src=x>\x1b[2J'})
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


def test_in_a_browser(found, tmp_path):
    browser = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if browser is None:
        pytest.skip("neither chromium nor google-chrome is installed")
    # The page's own policy forbids scripts, so the probe sits in a page that frames it.
    (tmp_path / "report.html").write_text(found.to_html(), encoding="utf-8")
    (tmp_path / "probe.html").write_text("""<iframe src="report.html" width="400" onload="
        const page = this.contentDocument, image = page.images[0];
        document.title = [page.title, page.images.length, image.naturalWidth > 0,
            page.documentElement.scrollWidth <= 400, page.body.innerText.includes('<script>')];
    "></iframe>""")
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--allow-file-access-from-files"]
    flags += ["--disable-background-networking", f"--user-data-dir={tmp_path / 'profile'}"]
    command = [browser, *flags, "--dump-dom", (tmp_path / "probe.html").as_uri()]
    page = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    assert "<title>Comparison,1,true,true,true</title>" in page
