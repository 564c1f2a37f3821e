"""docs/writing-assignments.md, held to the package and to its worked example."""

import inspect
import re
import textwrap

import pytest
import statsmodels.formula.api as smf

from regwidgets import questions
from regwidgets.cli import main
from regwidgets.course.source import read_source
from tests.course.drafts import ROOT, Draft

GUIDE = (ROOT / "docs" / "writing-assignments.md").read_text(encoding="utf-8")


def test_the_guide_shows_the_examples_own_cells(tmp_path):
    cells = [cell.source for cell in Draft(tmp_path).notebook.cells]
    example = GUIDE.partition("## A worked example")[2].partition("\n## ")[0]
    blocks = re.findall(r"```python\n(.*?)\n```", example, re.DOTALL)
    assert len(blocks) >= 5
    assert [block for block in blocks if block not in cells] == []


def test_the_example_releases_and_verifies(tmp_path, monkeypatch, capsys):
    Draft(tmp_path)
    monkeypatch.chdir(tmp_path)
    assert main(["release"]) == 0
    assert main(["verify"]) == 0
    report = capsys.readouterr().out
    assert report.endswith(re.search(r"```text\n(rents, on .*?)```", GUIDE, re.DOTALL)[1] + "\n")


def test_the_guide_lists_every_kind():
    kinds = {
        name
        for name, kind in inspect.getmembers(questions, inspect.isclass)
        if issubclass(kind, questions.Question) and kind is not questions.Question
    }
    section = GUIDE.partition("## Kinds of question")[2].partition("\n#")[0]
    assert set(re.findall(r"^\| `(\w+)\(", section, re.MULTILINE)) == kinds


def test_the_guides_rounded_route_passes(tmp_path):
    [method] = re.findall(r"```python\n(def also.*?)```", GUIDE, re.DOTALL)
    draft = Draft(tmp_path)
    draft.cell("residual_sd_kind").source += "\n\n" + textwrap.indent(method, "    ")
    sheet = read_source(draft.save()).load_worksheet()
    for student in range(20):
        theirs = sheet.for_student(student)
        fit = smf.ols("rent ~ area + distance", theirs.data).fit()
        answer = (float(f"{fit.ssr:.4g}") / fit.df_resid) ** 0.5
        assert any(answer == pytest.approx(value) for value in theirs.key("spread").also)
        assert theirs.judge("spread", questions.read_answer(answer)).correct
