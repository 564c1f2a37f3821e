"""Remake docs/images/ in a real JupyterLab: ``python -m scripts.screenshots``."""

import io
import tempfile
from pathlib import Path
from typing import Any

from PIL import Image

from tests.browser.gestures import point
from tests.browser.harness import Lab, centre, chromium, jupyter, write_notebook

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"
WIDGETS = {
    "AddedVariablePlot": "",
    "SimpsonView": "lines='parallel'",
    "ModelComparison": "drop=['s1', 's2', 's3']",
    "NoiseSlider": "n_noise=45",
    "CollinearityBootstrap": "frame=600, more=True",
}
MISSISSIPPI = 23


def capture(widget: Any) -> Image.Image:
    """A picture of the widget, once nothing in it is moving."""
    widget.page.wait_for_function(
        "() => ![...document.querySelectorAll('svg *')].some(element => element.__transition)"
    )
    return Image.open(io.BytesIO(widget.screenshot())).convert("RGB")


def film_drag(lab: Lab) -> None:
    """Drag one state up the plot and let go."""
    widget, mouse = lab.show("rw.AddedVariablePlot()"), lab.page.mouse
    frames = [capture(widget)]
    x, y = centre(point(widget, MISSISSIPPI))
    mouse.move(x, y)
    mouse.down()
    for step in range(1, 21):
        mouse.move(x + 2.5 * step, y - 13.5 * step)
        frames.append(capture(widget))
    mouse.up()
    widget.get_by_text("1 row edited").first.wait_for()
    first, *rest = (frame.quantize(64) for frame in [*frames, capture(widget)])
    pauses = [1200, *[90] * (len(rest) - 1), 2500]
    first.save(IMAGES / "drag.gif", save_all=True, append_images=rest, duration=pauses, loop=0)


def main() -> None:
    """Write a still of each widget, and the animation for the README."""
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, jupyter(folder) as url, chromium() as browser:
        lab = Lab(browser, url, write_notebook(folder, ""))
        for name, options in WIDGETS.items():
            still = capture(lab.show(f"rw.{name}({options})"))
            still.quantize(256).save(IMAGES / f"{name}.png", optimize=True)
        film_drag(lab)
        lab.close()


if __name__ == "__main__":
    main()
