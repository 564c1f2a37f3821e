"""Every lecture runs, and its statsmodels code prints the numbers that its widgets show."""

import nbclient
import nbformat
import pytest

from regwidgets import lectures

NOTEBOOKS = {name: nbformat.reads(text, 4) for name, text in lectures.notebooks().items()}
SHARED_NUMBERS = {
    "00-tour.ipynb": ["-1.291"],
    "01-holding-fixed.ipynb": ["15.97", "-1.291"],
    "02-f-tests.ipynb": ["1,582,507", "1,308,984", "15.04", "1.17e-15", "1.152"],
    "03-r-squared.ipynb": ["0.501", "0.490", "0.558", "0.476", "0.373"],
    "04-confounding.ipynb": ["-0.06188", "0.3499", "15.97"],
    "05-collinearity.ipynb": ["0.897", "-0.8954"],
}


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_widgets_and_statsmodels_agree(name, tmp_path):
    notebook = nbformat.from_dict(NOTEBOOKS[name])
    assert not any(cell.get("outputs") for cell in notebook.cells)
    words = " ".join(cell.source for cell in notebook.cells)
    for part in ("Ask the class", "Try this", "same numbers from statsmodels", "## Takeaway"):
        assert part in words
    reveal = """
from ipywidgets.widgets.widget import _instances
for shown in [each for each in _instances.values() if each.has_trait("reveal")]:
    shown.reveal = True
    print(shown.summary)
"""
    notebook.cells.append(nbformat.v4.new_code_cell(reveal))
    *cells, summaries = nbclient.execute(notebook, cwd=tmp_path).cells
    streams = [out for cell in cells for out in cell.get("outputs", []) if "text" in out]
    assert {stream.name for stream in streams} == {"stdout"}
    for number in SHARED_NUMBERS[name]:
        assert number in "".join(stream.text for stream in streams)
        assert number in "".join(out.text for out in summaries.outputs).replace("−", "-")
