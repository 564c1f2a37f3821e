from dataclasses import dataclass
from itertools import permutations

import pytest

import regwidgets as rw
from regwidgets.cli import main
from regwidgets.course.verify import question_findings, synthetic_ids
from regwidgets.course.verify_variants import try_variants
from regwidgets.questions import Mistake, Question, RSquared, Slope, read_answer
from tests.course.drafts import Draft

IDS = synthetic_ids(40)


def sheet_of(question, data=None, **options):
    data = rw.datasets.states() if data is None else data
    return rw.Worksheet("w", data, student="", questions={"q": question}, **options)


def faults(sheet):
    findings = question_findings("q", try_variants(sheet, IDS)["q"])
    return " ".join(finding.text for finding in findings if finding.fault)


@dataclass(frozen=True)
class Mean(Question):
    slip: float = 2.0
    route: float = 1.0

    def right(self, sample):
        return sample.data["violent"].mean()

    def also(self, sample):
        yield self.right(sample) * self.route

    def mistakes(self, sample):
        yield Mistake("slip", self.right(sample) * self.slip, "")


def test_a_sound_question_has_no_fault():
    assert faults(sheet_of(Mean())) == ""


def test_a_mistake_within_tolerance_is_reported():
    assert "'slip' passes as right for 40 of 40 ids" in faults(sheet_of(Mean(slip=1 + 1e-9)))


def test_a_route_that_a_mistake_blocks_is_reported():
    assert "rounded steps can equal a mistake" in faults(sheet_of(Mean(slip=1.01, route=1.01)))


def test_a_variant_that_cannot_be_fitted_is_reported_with_its_cause():
    states = rw.datasets.states()
    states["alaska"] = (states.index == "Alaska").astype(int)
    found = faults(sheet_of(Slope("violent ~ poverty + alaska", "poverty"), states, rows=25))
    assert "cannot be fitted" in found
    assert "'alaska' is the same in every row" in found


def test_sharing_equals_a_count_over_all_pairs():
    sheet = sheet_of(RSquared("violent ~ single"), rows=48, digits=2)
    theirs = [sheet.for_student(student) for student in IDS]
    passes = [
        second.judge("q", read_answer(float(f"{first.key('q').right:.2g}"))).correct
        for first, second in permutations(theirs, 2)
    ]
    assert try_variants(sheet, IDS)["q"].shared() == pytest.approx(sum(passes) / len(passes))
    assert "of pairs share an answer" in faults(sheet)


def test_each_fault_of_a_notebook_is_reported(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    draft = Draft(tmp_path)
    draft.replace("area_answer", "rent ~ area + distance", "rent ~ area")
    draft.replace("centre_answer", "    ### BEGIN SOLUTION\n", "")
    draft.replace("centre_answer", "    ### END", "    ### BEGIN SOLUTION\n    ### END")
    draft.replace("spread", 'sheet.check("spread", residual_sd)', "assert residual_sd > 0")
    assert main(["verify", "--ids", "10"]) == 1
    found = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "FAULT solution earns 2 of 4 automatic marks; see area" in found
    assert "FAULT released earns 1 of 4 with nothing answered; see centre" in found
    assert "FAULT spread no test cell checks it, so it earns no marks" in found
    assert "rents is NOT sound" in found


def test_a_roster_is_tried_and_a_printed_answer_found(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    draft = Draft(tmp_path)
    draft.replace("setup", "rows=60", "rows=120")
    namespace = {"STUDENT_ID": "x"}
    monkeypatch.chdir(draft.assignment.source_folder)
    for name in ("residual_sd_kind", "setup", "area_answer"):
        exec(draft.cell(name).source, namespace)
    draft.replace("area_prompt", "?", f"? You should get {namespace['area_slope']:.4f}.")
    (tmp_path / "class.csv").write_text(
        "Name;ID\nStudent 001;AB1\nStudent 002;ab2\nStudent 003;ab3\n"
    )
    assert main(["verify", "--roster", str(tmp_path / "class.csv")]) == 1
    report = capsys.readouterr().out
    assert "rents, on 3 ids" in report
    assert "the released notebook shows its answer" in report


def test_a_silly_count_is_refused(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Draft(tmp_path)
    assert main(["verify", "--ids", "0"]) == 2
    assert "--ids must be" in capsys.readouterr().err
