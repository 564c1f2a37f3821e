"""The added-variable plot under a real mouse, keyboard and finger."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect
from pytest import approx

from tests.browser.gestures import gliding, grab, headline, kernel_busy, line_path, point, same_path
from tests.browser.harness import centre, wait_drawn, wait_until

MISSISSIPPI = 23


def refit(lab):
    lab.execute("import statsmodels.formula.api as smf")
    return lab.value("smf.ols(w.model.formula, w.data).fit().params.iloc[1]")


def shown(widget):
    return float(headline(widget).inner_text().replace("−", "-").replace(",", ""))


@pytest.mark.parametrize("stage", ["residual_both", "residual_x", "raw"])
def test_the_browser_previews_the_slope_that_the_kernel_then_fits(lab, server, stage):
    widget = lab.show(f"rw.AddedVariablePlot(stage={stage!r})")
    start, first_line = headline(widget).inner_text(), line_path(widget)
    with kernel_busy(lab, server[1]):
        dropped = grab(point(widget, MISSISSIPPI), -30, -120)
        expect(headline(widget)).not_to_have_text(start)
        wait_until(lambda: not same_path(line_path(widget), first_line), "the line to move")
        previews = widget.locator(".rw-caption b").all_inner_texts()
        lab.page.mouse.up()
    expect(widget.locator(".rw-note")).to_contain_text("1 row edited")
    assert widget.locator(".rw-caption b").all_inner_texts() == previews
    wait_until(lambda: centre(point(widget, MISSISSIPPI)) == approx(dropped, abs=1), "the point")
    if stage != "raw":
        assert shown(widget) == approx(refit(lab), rel=5e-4)

    widget.get_by_role("button", name="More").click()
    widget.get_by_role("button", name="Undo").click()
    expect(headline(widget)).to_have_text(start)
    widget.get_by_role("button", name="More").click()
    wait_until(lambda: same_path(line_path(widget), first_line), "the first line")


@contextmanager
def other_shim(lab, source):
    lab.execute(f"from regwidgets.widgets.shim import Shim; real = Shim._esm; Shim._esm = {source}")
    try:
        yield
    finally:
        lab.execute("Shim._esm = real")


def test_a_shim_that_loads_after_anywidget_gives_up_still_previews(lab, server):
    late = "await new Promise((go) => addEventListener('unhandledrejection', go));"
    with other_shim(lab, f"{late!r} + real"):
        widget = lab.show("rw.AddedVariablePlot()")
    with kernel_busy(lab, server[1]):
        grab(point(widget, MISSISSIPPI), 0, -150)
        expect(headline(widget)).not_to_have_text("−1.291")
        lab.page.mouse.up()


def test_without_the_shim_the_kernel_follows_the_drag(lab):
    with other_shim(lab, "'export default {}'"):
        widget = lab.show("rw.AddedVariablePlot()", shim=False)
    grab(point(widget, MISSISSIPPI), 0, -150)
    expect(widget.locator(".rw-note")).to_contain_text("Let go")
    assert shown(widget) > -1.29
    lab.page.mouse.up()
    expect(widget.locator(".rw-note")).to_contain_text("1 row edited")
    assert shown(widget) == approx(refit(lab), rel=5e-4)
    lab.execute("w.reset()")
    expect(headline(widget)).to_have_text("−1.291")


def test_a_refused_drag_springs_back_with_the_reason(lab):
    data = "{'y': [3, 4, 8, 1, 12, 11], 'x': [1, 2, 3, 4, 5, 6], 'z': [1, 2, 3, 5, 5, 6]}"
    widget = lab.show(f"rw.AddedVariablePlot('y ~ z + x', {data})")
    home, first_line, start = centre(point(widget, 3)), line_path(widget), shown(widget)
    zero = centre(
        widget.locator(".rw-draggable .axis")
        .first.locator(".tick", has_text="0")
        .filter(has_not_text="-")
        .first.locator("line")
    )
    grab(point(widget, 3), zero[0] - home[0], 0)
    lab.page.mouse.up()
    expect(widget.locator(".rw-refusal")).to_contain_text("exactly collinear")
    wait_until(lambda: centre(point(widget, 3)) == approx(home, abs=1), "the point to return")
    wait_until(lambda: same_path(line_path(widget), first_line), "the line to return")
    assert (shown(widget), lab.value("w.edits")) == (start, [])


def test_hovering_names_a_row_and_the_stages_move_the_points(lab):
    widget = lab.show("rw.AddedVariablePlot()")
    point(widget, 1).hover()
    expect(widget.locator(".rw-note")).to_contain_text("Alaska: leverage 0.0947")
    before = centre(point(widget, MISSISSIPPI))
    with gliding(point(widget, MISSISSIPPI).locator(".."), "transform"):
        widget.get_by_text("Raw").click()
    expect(headline(widget)).to_have_text("15.97")
    wait_until(
        lambda: centre(point(widget, MISSISSIPPI)) != approx(before, abs=10), "the point to move"
    )


def test_the_keyboard_does_what_a_drag_does(lab):
    widget, keys = lab.show("rw.AddedVariablePlot()"), lab.page.keyboard
    lab.page.mouse.move(0, 0)
    widget.get_by_role("button", name="More").focus()
    keys.press("Enter")
    widget.get_by_role("combobox", name="Row").focus()
    keys.press("ArrowDown")
    expect(widget.locator(".rw-note")).to_contain_text("Alabama")
    for key in ("Tab", "2", "Tab", "3", "0", "0", "Tab", "Enter"):
        keys.press(key)
    expect(widget.locator(".rw-note")).to_contain_text("1 row edited")
    assert lab.value("[w.points.x[0], w.points.y[0]]") == approx([2, 300])


def test_a_finger_drags_in_a_narrow_window(open_lab):
    lab = open_lab(app="notebook", viewport={"width": 400, "height": 800}, has_touch=True)
    widget = lab.show("rw.AddedVariablePlot()")
    point(widget, MISSISSIPPI).scroll_into_view_if_needed()
    wait_drawn(widget)
    x, y = centre(point(widget, MISSISSIPPI))
    devtools = lab.page.context.new_cdp_session(lab.page)
    for kind, rise in (("touchStart", 0), ("touchMove", 30), ("touchMove", 80), ("touchEnd", None)):
        fingers = [] if rise is None else [{"x": x, "y": y - rise}]
        devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    expect(widget.locator(".rw-note")).to_contain_text("1 row edited")
    assert shown(widget) == approx(refit(lab), rel=5e-4)
    lab.close()
