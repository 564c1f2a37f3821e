"""What a user waits for in JupyterLab: ``python -m tests.benchmarks.interaction``.

Each time runs in the page, from the input event to the change in the document.
"""

import statistics
import tempfile
from functools import partial
from pathlib import Path

from tests.benchmarks import peers
from tests.benchmarks.opening import WIDGETS
from tests.benchmarks.slow_link import delayed
from tests.benchmarks.timing import compared, heading, ms, row, synthetic
from tests.browser.gestures import point
from tests.browser.harness import Lab, centre, chromium, jupyter, write_notebook

# Records each input event, and each change to what `selector` matches.
WATCH = """([event, selector]) => {
  window.stopWatching?.();
  const log = window.log = { inputs: [], changes: [] };
  const now = () => performance.now();
  const note = () => log.inputs.push(now());
  const hit = ({ target, addedNodes, attributeName, oldValue }) => attributeName
    ? target.matches(selector) && target.getAttribute(attributeName) !== oldValue
    : [...addedNodes].some(node => node.matches?.(selector) || node.querySelector?.(selector)
        || (node.nodeType === Node.TEXT_NODE && target.matches(selector)));
  const observer = new MutationObserver(all => all.some(hit) && log.changes.push(now()));
  observer.observe(document.querySelector(".jp-Notebook"),
    { subtree: true, childList: true, attributeFilter: ["d"], attributeOldValue: true });
  window.addEventListener(event, note, true);
  window.stopWatching = () => { observer.disconnect(); removeEventListener(event, note, true); };
}"""
NEXT_CHANGE = """async () => {
  const after = () => log.changes.find(time => time > log.inputs.at(-1));
  const deadline = performance.now() + 30000;
  while (!after()) {
    if (performance.now() > deadline) throw new Error("The picture never changed.");
    await new Promise(requestAnimationFrame);
  }
  return after() - log.inputs.at(-1);
}"""
PICTURE = ".jp-RenderedImage img"
# The kernel sends this last, after every mark and readout.
SUMMARY = ".rw-summary > *"


def load(n_rows):
    formula = synthetic(n_rows, 5)[0]
    return f"import pandas as pd\ndata = pd.read_csv('{n_rows}.csv')\nformula = {formula!r}\n"


def latency(lab, event, selector, act, count=15, rest=60):
    """The median wait, for a hand that lets each change arrive before it makes the next."""
    lab.page.evaluate(WATCH, [event, selector])
    waits = []
    for step in range(count):
        act(step)
        waits.append(lab.page.evaluate(NEXT_CHANGE))
        lab.page.wait_for_timeout(rest)
    return statistics.median(waits)


def press(lab, element):
    x, y = centre(element)
    lab.page.mouse.move(x, y)
    lab.page.mouse.down()
    lab.page.wait_for_timeout(500)
    return x, y


def moving(lab, element, selector, dx, dy):
    x, y = press(lab, element)
    move = lab.page.mouse.move
    wait = latency(lab, "pointermove", selector, lambda k: move(x + dx * (k + 1), y + dy * (k + 1)))
    lab.page.mouse.up()
    lab.page.wait_for_timeout(500)
    return wait


def rate(lab, selector, action):
    """Changes a second while `action` goes on."""
    lab.page.evaluate(WATCH, ["pointermove", selector])
    action()
    changes = lab.page.evaluate("log.changes")
    return 1000 * (len(changes) - 1) / (changes[-1] - changes[0])


def open_peer(lab, code, selector):
    lab.run_cell("")
    lab.run_cell(code)
    element = lab.page.locator(f".jp-OutputArea {selector}").last
    element.scroll_into_view_if_needed()
    lab.page.wait_for_timeout(2500)
    return element


def open_ours(lab, code):
    widget = lab.show(code)
    lab.page.wait_for_timeout(1000)
    return widget


def dragging(lab, n_rows, link):
    lab.execute("import regwidgets as rw\n" + load(n_rows))
    dot = point(open_ours(lab, "rw.AddedVariablePlot(formula, data)"), n_rows - 1)
    line = ".rw-draggable .line"
    ours = moving(lab, dot, line, 2, -3)

    def drag_and_drop(step):
        x, y = press(lab, dot)
        lab.page.mouse.move(x, y + (20 if step % 2 else -20), steps=2)
        lab.page.wait_for_timeout(300)
        lab.page.mouse.up()

    release = latency(lab, "pointerup", SUMMARY, drag_and_drop, count=7, rest=500)
    x, y = press(lab, dot)
    updates = rate(lab, line, lambda: lab.page.mouse.move(x + 60, y + 90, steps=90))
    lab.page.mouse.up()

    where = f"n = {n_rows:,}{link}"
    theirs = moving(lab, open_peer(lab, peers.BQPLOT_DRAG, ".dot"), ".line", 0, -4)
    compared(f"Pointer move to line, {where} ({updates:.0f}/s)", ours, "bqplot `on_drag`", theirs)
    theirs = moving(lab, open_peer(lab, peers.INTERACT_DRAG, ".noUi-handle"), PICTURE, 4, 0)
    compared(f"Pointer move to line, {where}", ours, "`interact`", theirs)
    compared(f"Release to full update, {where}", release, "`interact`", theirs)
    return theirs


def toggling(lab, peer):
    for name, code, control in (
        ("a confounder", "rw.SimpsonView(formula, data)", "Hold x1 fixed"),
        ("a term", "rw.ModelComparison(formula, data)", "x1"),
    ):
        box = open_ours(lab, code).get_by_role("checkbox", name=control)
        ours = latency(lab, "click", SUMMARY, lambda _, box=box: box.click(), count=7, rest=900)
        compared(f"Toggle {name} to full update, n = 442", ours, "`interact`", peer)


def sliding(lab, link):
    lab.execute(load(442))
    for job, code, peer in (
        ("Noise slider step", "rw.NoiseSlider(formula, data)", peers.INTERACT_NOISE),
        (
            "Bootstrap frame",
            "rw.CollinearityBootstrap(formula, data, frame=800)",
            peers.INTERACT_BOOTSTRAP,
        ),
    ):
        widget = open_ours(lab, code)
        ours = moving(lab, widget.get_by_role("slider"), ".line", 12 if "Noise" in job else 2, 0)
        if "Bootstrap" in job:
            lab.execute("w.frame = 880")
            lab.page.wait_for_timeout(500)
            widget.get_by_role("button", name="Play").click()
            played = rate(lab, ".rw-sentence > *", lambda: lab.page.wait_for_timeout(2500))
            job += f" ({played:.0f}/s playing the last 100)"
        theirs = moving(lab, open_peer(lab, peer, ".noUi-handle"), PICTURE, 4, 0)
        compared(job + link, ours, "`interact`", theirs)


def painting(lab, code, selector):
    """From running a cell to the frame after its picture is in the page."""
    lab.run_cell("")
    lab.page.evaluate(WATCH, ["none", selector])
    lab.page.evaluate("log.inputs.push(performance.now())")
    lab.run_cell(code)
    return lab.page.evaluate(NEXT_CHANGE)


def starting(new_lab, link):
    ours = "import regwidgets as rw\n" + load(442) + "rw.AddedVariablePlot(formula, data)"
    laps = []
    for _ in range(3):
        for code, selector in ((load(442) + peers.INTERACT_DRAG, PICTURE), (ours, ".line[d]")):
            lab = new_lab()
            lab.page.wait_for_timeout(1500)
            laps.append(painting(lab, code, selector))
            lab.close()
    theirs, cold = statistics.median(laps[::2]), statistics.median(laps[1::2])
    compared(f"Cold kernel to first picture{link}", cold, "`interact`", theirs)


def opening(lab):
    lab.show("rw.AddedVariablePlot()")
    heading("A later widget", "Run to painted")
    for name in WIDGETS:
        waits = []
        for _ in range(5):
            lab.page.wait_for_timeout(1000)
            waits.append(painting(lab, f"rw.{name}()", ".line[d]"))
        row(f"`{name}`", ms(statistics.median(waits)))
    lab.close()


def main():
    with tempfile.TemporaryDirectory() as folder, jupyter(folder) as url, chromium() as browser:
        for n_rows in (442, 2000):
            synthetic(n_rows, 5)[1].to_csv(Path(folder) / f"{n_rows}.csv", index=False)

        def new_lab(address=url):
            return Lab(browser, address, write_notebook(folder, ""))

        heading("Job", "regwidgets", "Peer", "Peer's time", "Gain")
        with delayed(url, 100) as far:
            for address, link in ((url, ""), (far, ", slow link")):
                lab = new_lab(address)
                peer = dragging(lab, 442, link)
                if not link:
                    toggling(lab, peer)
                dragging(lab, 2000, link)
                sliding(lab, link)
                lab.close()
                starting(partial(new_lab, address), link)
        opening(new_lab())


if __name__ == "__main__":
    main()
