"""The main control of each of the other widgets."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.gestures import gliding, grab, headline, kernel_busy
from tests.browser.harness import wait_drawn, wait_until


def picture(widget):
    """Every path and every word that is on show."""
    return widget.evaluate(
        """widget => [
          [...widget.querySelectorAll(".line")].map(path => path.getAttribute("d")),
          [...widget.querySelectorAll(".rw-sentence, .rw-caption, table")].map(e => e.innerText),
        ]"""
    )


def settled_picture(widget):
    widget.page.wait_for_function(
        "widget => ![...widget.querySelectorAll('svg *')].some(element => element.__transition)",
        arg=widget.element_handle(),
    )
    return picture(widget)


def test_the_confounder_toggles(lab):
    widget = lab.show("rw.SimpsonView()")
    expect(headline(widget)).to_have_text("−0.06188")
    with gliding(widget.locator(".line").last, "d"):
        widget.get_by_text("Hold species fixed").click()
    expect(widget.locator(".rw-sentence")).to_contain_text(
        "0.3499, against −0.06188 pooled: the sign reverses"
    )
    lab.page.keyboard.press("Space")
    expect(headline(widget)).to_have_text("−0.06188")


def test_a_what_if_slider_runs_in_the_browser_once_approached(lab, server):
    widget = lab.show("rw.SimpsonView(lines='parallel', more=True)")
    handle = widget.get_by_role("slider", name="Confounding")
    handle.hover()
    lab.wait_for("'strength' in w._shim.has_frames")
    with kernel_busy(lab, server[1]):
        grab(handle, -400, 0)
        expect(widget.locator(".rw-sentence")).to_contain_text("0.3499, against 0.3499 pooled")
        previewed = settled_picture(widget)
        lab.page.mouse.up()
    lab.wait_for("w.strength == 0")
    assert settled_picture(widget) == previewed
    widget.get_by_role("button", name="Reset").click()
    expect(widget.locator(".rw-sentence")).to_contain_text("the sign reverses")


def test_the_noise_slider_needs_no_kernel_and_agrees_with_it(lab, server):
    widget = lab.show("rw.NoiseSlider()")
    start = settled_picture(widget)
    with kernel_busy(lab, server[1]):
        grab(widget.get_by_role("slider"), 300, 0)
        lab.page.mouse.up()
        expect(widget.locator(".rw-sentence")).to_contain_text("columns of pure noise, R² goes")
        previewed = settled_picture(widget)
    count = int(widget.locator(".rw-slides-n_noise label").inner_text().split()[-1])
    lab.wait_for(f"w.n_noise == {count}")
    assert settled_picture(widget) == previewed != start
    expect(headline(widget)).to_have_text(f"{lab.value('w.model.r_squared'):.3f}")
    lab.page.keyboard.press("ArrowRight")
    lab.wait_for(f"w.n_noise == {count + 1}")
    lab.execute("w.reset()")
    wait_until(lambda: picture(widget) == start, "the opening picture")


def test_playing_needs_no_kernel_and_ends_where_a_jump_does(lab, server):
    widget = lab.show("rw.CollinearityBootstrap(n_resamples=60, more=True)")
    with kernel_busy(lab, server[1]):
        widget.get_by_role("button", name="Play").click()
        expect(widget.locator(".rw-sentence")).to_contain_text("In resample 60,")
        played = settled_picture(widget)
    lab.wait_for("w.frame == 60 and not w.playing")
    jumped = lab.show("rw.CollinearityBootstrap(n_resamples=60, more=True, frame=60)")
    assert settled_picture(jumped) == played


def test_pause_step_and_running_the_cell_again(lab):
    widget = lab.show("rw.CollinearityBootstrap(more=True)")
    widget.get_by_role("button", name="Play").click()
    expect(widget.locator(".rw-sentence")).to_contain_text("In resample")
    widget.get_by_role("button", name="Pause").click()
    expect(widget.get_by_role("button", name="Play")).to_be_visible()
    label = widget.locator(".rw-slides-frame label")
    frame = int(label.inner_text().split()[-1])
    widget.get_by_role("button", name="Step").click()
    expect(label).to_have_text(f"Resample {frame + 1}")
    widget.get_by_role("button", name="Play").click()
    lab.wait_for("w.playing")
    lab.execute("old = w")
    lab.show("rw.CollinearityBootstrap()")
    lab.wait_for("not old.playing and not old._shim.players[0].playing")
    assert lab.value("old.frame") < 1000


@pytest.mark.parametrize("scripted", [False, True])
def test_reset_while_playing(lab, scripted):
    widget = lab.show("rw.CollinearityBootstrap(more=True)")
    widget.get_by_role("button", name="Play").click()
    expect(widget.locator(".rw-sentence")).to_contain_text(re.compile(r"In resample \d\d"))
    if scripted:
        lab.execute("w.reset()")
    else:
        widget.get_by_role("button", name="Reset").click()
    expect(widget.get_by_role("button", name="Play")).to_be_visible()
    # A click sends whatever the browser still holds, so the step starts from the true frame.
    widget.get_by_role("button", name="Step").click()
    expect(widget.locator(".rw-sentence")).to_contain_text("In resample 1,")
    assert lab.value("w.frame") == 1


def test_ticking_terms_and_a_second_widget(lab):
    other = lab.show("rw.ModelComparison()", index=1)
    widget = lab.show("rw.ModelComparison(reveal=False)")
    expect(widget).not_to_contain_text("15.04")
    widget.get_by_role("button", name="Reveal").click()
    for term in ("age", "bmi", "bp"):
        widget.get_by_role("checkbox", name=term).click()
    expect(headline(widget)).to_contain_text("48.11")
    expect(headline(other)).to_contain_text("15.04")
    wait_drawn(widget)
    lab.execute("w.close()")
    expect(widget).to_have_count(0)
    lab.run_cell("", index=1)


def test_a_slider_and_its_end_move_together(lab):
    widget = lab.show("rw.NoiseSlider(more=True)")
    widget.get_by_role("button", name="Go to 431").click()
    expect(widget.get_by_role("slider")).to_have_attribute("aria-valuenow", "431.0")
    expect(widget.locator(".rw-sentence")).to_contain_text("With 431 columns")
    assert lab.value("w.n_noise") == 431


def test_vif_bars_keep_their_names_through_the_cures(lab):
    widget = lab.show("rw.CollinearityBootstrap(more=True)")
    ticks = widget.locator(".rw-bars").last.locator(".axis").last.locator(".tick text")
    for cure, names in [
        ("Drop one", ["s1", "s5", "bmi", "bp"]),
        ("Both", ["s1", "s2", "s5", "bmi", "bp"]),
    ]:
        widget.get_by_text(cure, exact=True).click()
        expect(ticks).to_have_count(len(names))
        settled_picture(widget)
        assert ticks.all_text_contents() == names
