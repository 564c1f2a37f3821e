"""Size, themes, accessibility and the other front ends."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.gestures import grab, headline, point
from tests.browser.harness import wait_drawn, write_notebook

WIDGETS = [
    "rw.AddedVariablePlot(more=True, row='Alaska')",
    "rw.SimpsonView(more=True, lines='parallel')",
    "rw.NoiseSlider(more=True, n_noise=20)",
    "rw.CollinearityBootstrap(more=True, frame=50)",
    "rw.ModelComparison(more=True)",
]
STICKS_OUT = """widget => [...widget.querySelectorAll(".rw-control, .widget-html, .bqplot")]
  .filter(part => part.getBoundingClientRect().right > widget.getBoundingClientRect().right + 1)
  .map(part => part.className)"""


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("code", WIDGETS)
def test_fits_a_720p_screen_and_passes_axe(lab, code, theme):
    lab.page.emulate_media(color_scheme=theme)
    expect(lab.page.locator("body")).to_have_attribute(
        "data-jp-theme-light", str(theme == "light").lower()
    )
    widget = lab.show(code)
    room = lab.page.locator(".jp-WindowedPanel-outer").bounding_box()
    assert widget.bounding_box()["height"] <= room["height"]
    assert widget.evaluate(STICKS_OUT) == []
    report = Axe().run(lab.page, context=".regwidgets").response
    serious = [v for v in report["violations"] if v["impact"] in ("serious", "critical")]
    assert [(v["id"], v["nodes"][0]["html"]) for v in serious] == []
    expect(widget.get_by_role("status")).to_contain_text(headline(widget).inner_text().split()[0])


def test_every_widget_works_in_a_narrow_notebook_7_window(open_lab):
    lab = open_lab(app="notebook", viewport={"width": 400, "height": 2000})
    for code in WIDGETS:
        widget = lab.show(code)
        assert widget.evaluate(STICKS_OUT) == []
        widget.get_by_role("button", name="More").click()
        lab.wait_for("not w.more")
    assert lab.errors == []
    lab.close()


def test_names_are_not_markup_or_mathematics(lab):
    data = "rw.datasets.states().rename(columns={'poverty': '<img src=x>', 'single': '$a$'})"
    widget = lab.show(f"rw.ModelComparison('violent ~ `<img src=x>` + `$a$`', {data}, more=True)")
    expect(widget.get_by_role("checkbox", name="<img src=x>")).to_be_visible()
    expect(widget.locator(".rw-sentence")).to_contain_text("Without $a$")
    expect(widget.locator("img, mjx-container")).to_have_count(0)


def test_a_drag_works_in_voila(browser, server):
    url, folder = server
    name = write_notebook(folder, "import regwidgets as rw\nrw.AddedVariablePlot()")
    page = browser.new_page()
    page.goto(f"{url}/voila/render/{name}")
    widget = page.locator(".regwidgets")
    wait_drawn(widget)
    grab(point(widget, 23), 0, -150)
    page.mouse.up()
    expect(widget.locator(".rw-note")).to_contain_text("1 row edited")
    expect(headline(widget)).not_to_have_text("−1.291")
    page.close()
