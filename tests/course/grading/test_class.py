"""A whole class: cross-checks, the roster, the gradebook, and running again."""

import json

import pytest
from nbgrader.api import Gradebook

from regwidgets.course.grading.folder import OutputFolder
from regwidgets.course.grading.grader import Grader
from regwidgets.errors import CourseError
from tests.course.grading.homework import SECRET, SETUP, WRONG, read_table

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),hw (8),Current Score
    Points Possible,,,,,5,20,(read only)
"One, Student",1,9001,ab1,A,5,,100
"Two, Student",2,9002,ab2,A,4,,80
=Three,3,9003,ab3,A,3,,60
"Four, Student",4,9004,ab4,A,2,7,40
"""


def column(rows, name):
    return {student: row[name] for student, row in rows.items()}


def mark_by_hand(out, student, cell, score, comment=None):
    """What formgrader does when a mark is typed in."""
    with Gradebook(f"sqlite:///{out}/gradebook.db") as gradebook:
        grade = gradebook.find_grade(cell, "hw", "hw", student)
        grade.manual_score, grade.needs_manual_grade = score, False
        if comment:
            gradebook.find_comment(cell, "hw", "hw", student).manual_comment = comment
        gradebook.db.commit()


def feedback(out, student):
    return (out / "feedback" / student / "hw/hw.html").read_text(encoding="utf-8")


def test_everyone_on_the_roster_and_every_file_is_accounted_for(grade_class, student, out):
    files = {
        "onestudent_LATE_1_11_hw.ipynb": student("AB1", mean_answer=WRONG["mean_answer"]),
        "twostudent_2_12_hw.ipynb": student("9003"),
        "three_3_text.html": b"<p>I forgot</p>",
        "visitor_5_15_hw.ipynb": student("ab5"),
    }
    grade_class(files, CANVAS)
    for name in "25":
        mark_by_hand(out, name, "essay", 5)
    rows = grade_class(files, CANVAS)
    statuses = {"1": "graded", "2": "review", "3": "failed", "4": "missing", "5": "review"}
    assert column(rows, "status") == statuses
    assert column(rows, "auto_score") == {"1": "14", "2": "15", "3": "", "4": "", "5": "15"}
    assert [rows["1"][name] for name in ("slope", "mean", "essay", "late")] == ["2", "0", "", "yes"]
    assert "it is =Three's" in rows["2"]["note"]
    assert "not on the roster" in rows["5"]["note"]
    assert rows["3"]["name"] == "'=Three"
    mark_by_hand(out, "1", "essay", 0)
    grade_class(files, CANVAS)
    upload = read_table(out / "upload-canvas.csv", "ID")
    assert column(upload, "hw (8)") == {"": "20", "1": "14", "2": "", "3": "", "4": "7"}
    assert "That is the median." in feedback(out, "1")
    assert "web page" in feedback(out, "3")
    assert SECRET not in feedback(out, "1")
    report = (out / "report.html").read_text(encoding="utf-8")
    assert all(text in report for text in ("That is the median.", "Four, Student", "<svg"))


def test_a_total_is_withheld_until_every_answer_is_marked(grade_class, student, out):
    files = {f"s_{n}_1{n}_hw.ipynb": student(f"ab{n}") for n in (1, 2, 4)}
    files["s_3_13_hw.ipynb"] = student("ab3", essay="YOUR ANSWER HERE")
    grade_class(files, CANVAS)
    mark_by_hand(out, "1", "essay", 3)
    rows = grade_class(files, CANVAS, accept=["all"])
    assert column(rows, "score") == {"1": "18", "2": "", "3": "15", "4": ""}
    upload = read_table(out / "upload-canvas.csv", "ID")
    assert column(upload, "hw (8)") == {"": "20", "1": "18", "2": "", "3": "15", "4": "7"}


def test_an_answer_that_could_be_rounding_or_a_slip_needs_a_review(
    grade_class, student, other_plan
):
    both = "    def also(self, sample):\n        yield sample.data[self.of].median()\n\n"
    plan = other_plan(setup=SETUP.replace("    def mistakes", f"{both}    def mistakes"))
    row = grade_class({"a.ipynb": student(mean_answer=WRONG["mean_answer"])}, plan=plan)["a"]
    assert (row["status"], row["auto_score"]) == ("review", "14")
    assert "rounded right work, or a slip" in row["note"]


def test_one_id_twice_and_a_blank_id(grade_class, student, out):
    ids = {"a": "ab1", "b": " AB1", "c": "", "d": " ", "e": "ab2"}
    rows = grade_class({f"{name}.ipynb": student(typed) for name, typed in ids.items()})
    assert column(rows, "status") == dict.fromkeys("abcd", "review") | {"e": "graded"}
    assert rows["a"]["note"] == "The id ab1 was also typed by b."
    assert rows["c"]["note"].startswith("The student id is blank")
    assert "also typed" not in rows["c"]["note"] + feedback(out, "a")


def test_a_plain_roster_matches_folders_by_any_id(grade_class, student):
    roster = (
        "Name,Student number,Email\nStudent 1,417,ab1@example.edu\nStudent 2,418,ab2@example.edu"
    )
    rows = grade_class({"AB1/hw.ipynb": student("00417"), "other/notes.txt": b"x"}, roster)
    assert column(rows, "status") == {"AB1": "graded", "other": "failed", "418": "missing"}


def test_accepting_a_review_lasts_until_the_work_changes(grade_class, student, out):
    files = {"one_1_11_hw.ipynb": student("typo")}
    assert grade_class(files, CANVAS, accept=["1"])["1"]["status"] == "graded"
    mark_by_hand(out, "1", "essay", 1)
    assert grade_class(files, CANVAS, force=True)["1"]["status"] == "graded"
    assert read_table(out / "upload-canvas.csv", "ID")["1"]["hw (8)"] == "16"
    changed = {"one_1_12_hw.ipynb": student("typo", essay="Second thoughts.")}
    assert grade_class(changed, CANVAS)["1"]["status"] == "review"
    with pytest.raises(CourseError, match="--accept names 9"):
        grade_class(changed, CANVAS, accept=["9"])


def test_running_again_grades_only_changes_and_keeps_marks_by_hand(grade_class, student, out):
    files = {f"s_{n}_1{n}_hw.ipynb": student(f"ab{n}", **WRONG) for n in (1, 2, 3)}
    grade_class(files, CANVAS)
    untouched = (out / "feedback/3/hw/hw.html").stat().st_mtime_ns
    mark_by_hand(out, "1", "essay", 4.5, "Well put.")
    mark_by_hand(out, "1", "slope", 1)
    mark_by_hand(out, "2", "essay", 3)
    files["s_2_12_hw.ipynb"] = student("ab2")
    rows = grade_class(files, CANVAS)
    assert grade_class.regraded == 1
    assert [(rows[s]["auto_score"], rows[s]["score"]) for s in "12"] == [("0", "5.5"), ("15", "18")]
    assert [rows[s]["unmarked"] for s in "123"] == ["0", "0", "1"]
    assert read_table(out / "upload-canvas.csv", "ID")["2"]["hw (8)"] == "18"
    assert "Well put." in feedback(out, "1")
    assert "Score: 5.5 / 20" in feedback(out, "1")
    assert (out / "feedback/3/hw/hw.html").stat().st_mtime_ns == untouched
    with Gradebook(f"sqlite:///{out}/gradebook.db") as gradebook:
        assert [gradebook.find_submission("hw", s).score for s in "123"] == [5.5, 18, 0]


def test_a_mark_by_hand_on_work_that_then_changes_needs_a_review(grade_class, student, out):
    grade_class({"a.ipynb": student()})
    mark_by_hand(out, "a", "essay", 2)
    assert grade_class({"a.pdf": b"%PDF"})["a"]["score"] == ""
    rewritten = {"a.ipynb": student(essay="A better answer.")}
    for _ in range(2):
        row = grade_class(rewritten)["a"]
        assert (row["status"], row["essay"]) == ("review", "2")
    mark_by_hand(out, "a", "essay", 5)
    assert grade_class(rewritten)["a"]["status"] == "graded"


def test_a_later_download_adds_to_the_earlier_one(grade_class, student):
    grade_class({"a.ipynb": student("ab1")})
    rows = grade_class({"b.ipynb": student("ab2")})
    assert column(rows, "auto_score") == {"a": "15", "b": "15"}
    assert (rows["a"]["status"], rows["a"]["note"]) == ("graded", "Kept from an earlier download.")


def test_correcting_a_test_grades_everyone_again(grade_class, student, other_plan, out):
    files = {"a.ipynb": student(ending_answer="ending = False")}
    assert grade_class(files | {"b.ipynb": student("ab2")})["a"]["auto_score"] == "7"
    mark_by_hand(out, "a", "essay", 4)
    rows = grade_class(files, plan=other_plan(ending_test="assert ending is not None"))
    assert (rows["a"]["auto_score"], rows["a"]["score"]) == ("15", "19")
    assert rows["b"]["status"] == "review"


def test_correcting_the_worksheet_casts_no_doubt_on_the_old_copies(
    grade_class, student, other_plan
):
    plan = other_plan(setup=SETUP.replace('Mean("y")', 'Mean("x")').replace("rows=20", "rows=20 "))
    plan.slots[8].original.source = "mean = data.x.mean()"
    row = grade_class({"a.ipynb": student()}, plan=plan)["a"]
    assert (row["status"], row["auto_score"]) == ("graded", "14")


def test_a_renamed_cell_is_refused_and_nothing_is_lost(grade_class, student, other_plan, out):
    files = {"a.ipynb": student()}
    grade_class(files)
    mark_by_hand(out, "a", "essay", 4)
    plan = other_plan()
    plan.released.cells[-2].metadata.nbgrader.grade_id = "renamed"
    with pytest.raises(CourseError, match="new --out"):
        grade_class(files, plan=plan)
    assert grade_class(files)["a"]["score"] == "19"


def test_a_fault_of_ours_on_one_submission_spares_the_rest(grade_class, student, monkeypatch):
    files, real = {"a.ipynb": student("ab1"), "b.ipynb": student("ab2")}, Grader.grade
    with monkeypatch.context() as patch:
        patch.setattr(Grader, "grade", lambda self, s: 1 / 0 if s.student == "a" else real(self, s))
        assert column(grade_class(files), "status") == {"a": "failed", "b": "graded"}
    assert column(grade_class(files), "status") == {"a": "graded", "b": "graded"}


def test_odd_names_stay_inside_the_folder(grade_class, student, out):
    names = ["Größe 李", "a*b?", "-rf", "x" * 200, "<b>"]
    rows = grade_class({f"{name}/hw.ipynb": student(name) for name in names})
    assert set(rows) == {*names, "'-rf"} - {"-rf"}
    assert len(list(out.glob("feedback/*/hw/hw.html"))) == len(names)
    assert "<b>" not in (out / "report.html").read_text(encoding="utf-8")


def test_a_folder_that_is_not_this_assignments_is_left_alone(out):
    folder = OutputFolder(out, "hw")
    with folder.claimed(), pytest.raises(CourseError, match="another run"), folder.claimed():
        pass
    with pytest.raises(CourseError, match="grades for hw"), OutputFolder(out, "hw2").claimed():
        pass
    (out / "regwidgets.json").write_text('{"format": 2, "assignment": "hw"}')
    with pytest.raises(CourseError, match="later regwidgets"), OutputFolder(out, "hw").claimed():
        pass
    (out / "regwidgets.json").unlink()
    with pytest.raises(CourseError, match="did not write"), OutputFolder(out, "hw").claimed():
        pass


def test_format_1_records_still_open(out):
    finding = {"question": "q", "outcome": "mistake", "message": "m", "mistake": "n", "widget": "W"}
    stored = {
        **{"format": 1, "student": "7", "name": "Student 7", "late": True, "fingerprint": "a-b"},
        **{"file": "hw.ipynb", "failure": None, "typed_id": "ab7"},
        "marks": {"q": {"score": 0.0, "basis": "0", "message": "", "findings": [finding]}},
        **{"notes": ["n"], "doubts": ["d"], "accepted": ["d"], "changed": ["q"]},
    }
    (out / "records").mkdir(parents=True)
    (out / "records/7.json").write_text(json.dumps(stored))
    assert json.loads(OutputFolder(out, "hw").records()["7"].to_json()) == stored
