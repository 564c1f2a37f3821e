import json

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from tests.course.grading.homework import FULL, MEAN, RIGHT, WRONG, write_files


def notebook_of(*sources):
    return json.dumps(new_notebook(cells=[new_code_cell(text) for text in sources])).encode()


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"%PDF-1.7\n\xff\xfe", "is a PDF"),
        (b"<!DOCTYPE html><p>My work", "is a web page"),
        (b"", "is empty"),
        (b"slope = 3", "is not a notebook"),
        (b'{"slope": 3}', "is JSON, but not a notebook"),
        (b"[" * 200_000, "is not a notebook"),
        (b'{"cells": [' + b"{}," * 1000 + b"{}]}", "more than 1,000 cells"),
        (b'{"cells": [3, {"source": 7, "metadata": []}]}', "is the wrong assignment"),
        (notebook_of("print('lecture notes')"), "is the wrong assignment"),
    ],
    ids=range(9),
)
def test_a_file_that_cannot_be_graded_is_named_for_what_it_is(grade, content, reason):
    graded = grade(content)
    assert graded.record.failure.startswith("hw.ipynb ")
    assert reason in graded.record.failure
    assert not graded.record.marks


def test_another_worksheet_is_named_even_if_its_cells_look_alike(grade, student):
    notebook = student()
    notebook["setup"].source = notebook["setup"].source.replace('"hw"', '"week-2"')
    assert "wrong assignment: it is week-2, not hw" in grade(notebook).record.failure


def test_answers_alone_are_graded_for_review(grade):
    graded = grade(notebook_of("STUDENT_ID = 'ab1'", *list(RIGHT.values())[:4]))
    assert graded.score == FULL
    assert "little of the text" in graded.doubts


def test_several_candidates_need_a_review_and_the_latest_upload_is_graded(grade_class, student):
    older, newer = student(), student(mean_answer=WRONG["mean_answer"])
    row = grade_class({"a_1_100_hw-1.ipynb": newer, "a_1_99_hw.ipynb": older})["1"]
    assert (row["status"], row["file"]) == ("review", "hw-1.ipynb")
    assert row["auto_score"] == str(FULL - MEAN)
    assert "not hw.ipynb" in row["note"]


def test_copies_blanks_and_other_files_are_listed_but_raise_no_doubt(grade, student, plan):
    blank = json.dumps(plan.released).encode()
    files = {"a.ipynb": student(), "b.ipynb": student(), "z.ipynb": blank, "print.pdf": b"%PDF"}
    graded = grade(files | {".ipynb_checkpoints/a-checkpoint.ipynb": student(**WRONG)})
    assert (graded.score, graded.doubts) == (FULL, "")
    assert all(name in graded.notes for name in ("a.ipynb", "z.ipynb", "print.pdf"))


def test_a_broken_notebook_beside_a_good_one_needs_a_review(grade, student):
    assert "final.ipynb" in grade({"hw.ipynb": student(), "final.ipynb": b'{"cells": ['}).doubts


def test_a_students_own_zip_is_opened(grade, student, tmp_path):
    inner = write_files(tmp_path / "work.zip", {"work/hw.ipynb": student()})
    assert grade({"work.zip": inner.read_bytes()}).score == FULL


def test_a_students_unsafe_or_huge_zip_fails_only_that_student(grade, student, tmp_path):
    unsafe = write_files(tmp_path / "a.zip", {"../hw.ipynb": student()})
    assert "outside" in grade({"a.zip": unsafe.read_bytes()}).record.failure
    huge = write_files(tmp_path / "b.zip", {"hw.ipynb": bytes(3_000_000)})
    assert "limit" in grade({"b.zip": huge.read_bytes()}, max_submission=1).record.failure


def test_an_oversized_file_does_not_cost_the_notebook_beside_it(grade, student):
    graded = grade({"a.mov": bytes(2_000_000), "hw.ipynb": student()}, max_submission=1)
    assert graded.score == FULL
    assert "--max-submission" in graded.notes
