"""Using a widget with the mouse, and reading it off the page."""

import re
from contextlib import contextmanager

from regwidgets.widgets import theme
from tests.browser.harness import centre, wait_until


def point(widget, index):
    """A draggable point of an added-variable plot."""
    blue = "rgb({}, {}, {})".format(*bytes.fromhex(theme.BLUE[1:]))
    return widget.locator(f".rw-draggable .dot[style*='fill: {blue}']").nth(index)


def line_path(widget):
    return widget.locator(".rw-draggable .line").last.get_attribute("d")


def same_path(first, second):
    numbers = [[float(n) for n in re.findall(r"-?[\d.]+", path)] for path in (first, second)]
    return all(abs(a - b) < 0.01 for a, b in zip(*numbers, strict=True))


def headline(widget):
    return widget.locator(".rw-sentence b").first


def grab(element, dx, dy):
    """Press on an element and move, keeping the button down. Gives where the pointer ends."""
    mouse, (x, y) = element.page.mouse, centre(element)
    mouse.move(x, y)
    mouse.down()
    mouse.move(x + dx, y + dy, steps=6)
    return x + dx, y + dy


@contextmanager
def gliding(element, attribute):
    """Wait, after the block, until an attribute has passed through values on its way."""
    element.evaluate(
        """(element, name) => {
          window.stops = new Set();
          const note = () => window.stops.add(element.getAttribute(name));
          new MutationObserver(note).observe(element, { attributeFilter: [name] });
        }""",
        attribute,
    )
    yield
    element.page.wait_for_function("window.stops.size > 2")


@contextmanager
def kernel_busy(lab, folder):
    """Keep the kernel from answering until the block ends."""
    busy = folder / "busy"
    code = (
        f"import pathlib, time\nflag = pathlib.Path({str(busy)!r})\nflag.touch()\n"
        "while flag.exists(): time.sleep(0.02)"
    )
    lab.page.evaluate(
        """code => { window.jupyterapp.shell.currentWidget.sessionContext.session.kernel
                       .requestExecute({code, store_history: false}); }""",
        code,
    )
    wait_until(busy.exists, "the kernel to be busy")
    try:
        yield
    finally:
        busy.unlink()
