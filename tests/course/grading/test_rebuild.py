import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell

from regwidgets.course.grading.notebooks import read_cells
from regwidgets.course.grading.rebuild import rebuild
from tests.course.grading.homework import FULL, MEAN, RIGHT, SLOPE, WRONG, Copy


def essay(graded):
    cells = graded.notebook["cells"]
    (cell,) = [c for c in cells if c["metadata"].get("nbgrader", {}).get("grade_id") == "essay"]
    return cell["source"]


def test_helper_cells_run_where_the_student_put_them(grade, student):
    notebook = student(mean_answer="mean = total")
    notebook.add("total = data.y.sum()", before="mean_answer").add(
        "mean /= len(data)", before="mean"
    )
    graded = grade(notebook)
    assert (graded.score, graded.notes) == (FULL, "")


def test_helper_falls_between_a_deleted_set_up_and_a_deleted_test(grade, student):
    notebook = student(mean_answer="mean = total")
    notebook.add("total = data.y.sum()", before="setup").add("mean /= len(data)", before="mean")
    assert grade(notebook.delete("setup", "mean")).score == FULL


@pytest.mark.parametrize("strip", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_shuffled_cells(grade, student, seed, strip):
    notebook = student(mean_answer=WRONG["mean_answer"])
    random.Random(seed).shuffle(notebook.cells)
    graded = grade(notebook.strip() if strip else notebook)
    assert graded.score == FULL - MEAN
    assert "order" in graded.notes


def test_students_own_order_is_used_when_their_answers_need_it(grade, student):
    notebook = student(
        mean_answer=f"{RIGHT['mean_answer']}\nmine = data",
        slope_answer=RIGHT["slope_answer"].replace("data", "mine"),
    )
    notebook.cells.insert(
        notebook.at("slope_answer"), notebook.cells.pop(notebook.at("mean_answer"))
    )
    graded = grade(notebook)
    assert graded.score == FULL
    assert "as the student left it" in graded.doubts


def test_answer_typed_again_in_a_new_cell(grade, student):
    notebook = student().delete("slope_answer").add(RIGHT["slope_answer"], before="mean_prompt")
    graded = grade(notebook)
    assert (graded.score, graded.doubts) == (FULL, "")
    assert "slope_answer" in graded.notes


def test_choosing_between_stray_answers_is_a_guess(grade, student):
    notebook = student().delete("mean_answer")
    notebook.add("mean = 1", before="essay_prompt").add(RIGHT["mean_answer"], before="essay_prompt")
    graded = grade(notebook)
    assert graded.score == FULL
    assert "2 cells elsewhere" in graded.doubts


def test_deleted_answer_costs_only_its_own_marks(grade, student):
    graded = grade(student().delete("slope_answer"))
    assert (graded.score, graded.doubts) == (FULL - SLOPE, "")


def test_deleted_answer_does_not_undo_one_given_earlier(grade, student):
    both = f"{RIGHT['slope_answer']}\n{RIGHT['mean_answer']}"
    assert grade(student(slope_answer=both).delete("mean_answer")).score == FULL


def test_cells_of_the_wrong_type(grade, student):
    notebook = student()
    notebook["mean_answer"].cell_type = "markdown"
    notebook["setup"].cell_type = "raw"
    notebook["essay"].cell_type = "code"
    graded = grade(notebook)
    assert (graded.score, essay(graded)) == (FULL, RIGHT["essay"])
    assert "own type" in graded.notes


def test_an_old_answer_that_was_switched_off_as_markdown(grade, student):
    notebook = student(mean_answer=WRONG["mean_answer"])
    notebook["mean_answer"].cell_type = "markdown"
    graded = grade(notebook.add(RIGHT["mean_answer"], before="mean_answer"))
    assert graded.score == FULL
    assert "as the student left it" in graded.doubts


def test_different_copies_of_an_answer_need_a_review(grade, student):
    graded = grade(student(mean_answer="mean = 0").paste("mean_answer", RIGHT["mean_answer"]))
    assert graded.score == FULL
    assert "2 different copies" in graded.doubts


@pytest.mark.parametrize("strip", [False, True])
@pytest.mark.parametrize(("copied", "name"), [("slope_answer", "design"), ("setup", "data")])
def test_a_copy_pasted_to_restore_a_variable_runs(grade, student, copied, name, strip):
    notebook = student(mean_answer="mean = data.y.sum() / len(design)")
    notebook.add(f"{name} = {name}[:3]", before="mean_prompt").paste(copied, before="mean_prompt")
    graded = grade(notebook.strip() if strip else notebook)
    assert graded.score == FULL
    assert strip or "as the student left it" in graded.doubts


def test_a_copy_that_would_spoil_the_answer_is_left_out(grade, student):
    notebook = student(mean_answer="total /= len(data)\nmean = total").paste("mean_answer")
    graded = grade(notebook.add("total = data.y.sum()", before="mean_answer"))
    assert (graded.score, graded.doubts) == (FULL, "")


def test_a_retyped_given_cell_is_not_a_moved_one(grade, student):
    notebook = student(mean_answer="mean = total / len(data)")
    notebook.add("sheet.progress()", before="mean_prompt")
    graded = grade(notebook.add("total = data.y.sum()", before="mean_prompt"))
    assert (graded.score, graded.doubts, "order" in graded.notes) == (FULL, "", False)


@pytest.mark.parametrize(
    ("line", "column"),
    [("df = data = sheet.data", "df.y"), ("data = sheet.data.eval('out = y')", "data.out")],
)
def test_a_given_line_that_the_student_changed(grade, student, line, column):
    notebook = student(mean_answer=f"mean = {column}.mean()")
    notebook["setup"].source = notebook["setup"].source.replace("data = sheet.data", line)
    graded = grade(notebook)
    assert graded.score == FULL
    assert "as the student left it" in graded.doubts


def test_copy_that_became_the_next_answer(grade, student):
    graded = grade(student().delete("mean_answer").paste("slope_answer", RIGHT["mean_answer"]))
    assert (graded.score, graded.doubts) == (FULL, "")


def test_an_answer_cell_split_in_two(grade, student):
    notebook = student(mean_answer="mean = ...\ntotal = data.y.sum()")
    graded = grade(notebook.paste("mean_answer", "mean = total / len(data)"))
    assert (graded.score, graded.doubts) == (FULL, "")


def test_a_scratch_variable_is_not_taken_for_an_earlier_answer(grade, student):
    blank, later = "slope = ...", "slope = data.y.sum()\nmean = slope / len(data)"
    graded = grade(student(slope_answer=blank, mean_answer=later).strip())
    assert (graded.score, graded.doubts, "order" in graded.notes) == (FULL - SLOPE, "", False)


def test_untouched_copy_does_not_blank_the_answer(grade, student):
    graded = grade(student().paste("mean_answer", "mean = ...\n# YOUR CODE HERE"))
    assert (graded.score, graded.doubts) == (FULL, "")


def test_lines_added_to_read_only_cells_are_kept(grade, student):
    notebook = student(mean_answer="total = statistics.fsum(data.y)")
    notebook["setup"].source += "\nimport statistics"
    notebook["mean"].source = "mean = total / len(data)\n" + notebook["mean"].source
    graded = grade(notebook)
    assert graded.score == FULL
    assert "Edited read-only cells" in graded.notes


def test_data_reshaped_in_the_set_up_cell_is_kept(grade, student):
    notebook = student(mean_answer="mean = data.outcome.mean()")
    notebook["setup"].source += "\ndata = data.assign(outcome=data.y)"
    assert grade(notebook).score == FULL


def test_a_students_own_failing_check_does_not_cost_the_lines_below_it(grade, student):
    merged = f'{WRONG["slope_answer"]}\nsheet.check("slope", slope)\n{RIGHT["mean_answer"]}'
    graded = grade(student(slope_answer=merged).delete("slope", "mean_prompt", "mean_answer"))
    assert (graded.score, graded.doubts) == (FULL - SLOPE, "")


@pytest.mark.parametrize(
    "change",
    [
        lambda copy: copy["mean"].update(source='sheet.check("mean", average)'),
        lambda copy: copy.add('sheet.check("mean", average)', before="double_answer"),
        lambda copy: copy.add("mean = average", before="double_answer"),
    ],
    ids=["edited test", "own check", "set below the test"],
)
def test_an_answer_that_its_test_cannot_see_needs_a_review(grade, student, change):
    unseen, seen = (
        student(mean_answer=f"{names} = data.y.mean()") for names in ("average", "mean = average")
    )
    unseen.add("mean = 0", before="mean_answer")
    change(unseen)
    change(seen)
    graded = grade(unseen)
    assert (graded.score, "The test mean lost marks" in graded.doubts) == (FULL - MEAN, True)
    graded = grade(seen)
    assert (graded.score, graded.doubts) == (FULL, "")


def test_everything_merged_into_one_cell(grade, student):
    notebook = student()
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    notebook.cells[:] = [new_code_cell("\n".join(code))]
    graded = grade(notebook)
    assert (graded.score, graded.record.typed_id) == (FULL, "ab1")


def test_edited_worksheet_is_restored_and_flagged(grade, student):
    notebook = student(mean_answer="mean = 1.0")
    notebook["setup"].source = notebook["setup"].source.replace("rows=20", "rows=30")
    notebook["mean"].source = "pass"
    graded = grade(notebook)
    assert graded.score == FULL - MEAN
    assert "other rows" in graded.doubts


@pytest.mark.parametrize("editor", ["colab", "vscode"])
def test_other_editors(grade, student, editor):
    document = json.loads(bytes(student()))
    for cell in document["cells"]:
        if editor == "colab":
            cell["metadata"] = {"id": cell.pop("id"), "colab": {"base_uri": "x"}}
            cell["source"] = cell["source"].splitlines(keepends=True)
        else:
            cell["metadata"]["vscode"] = {"languageId": "python"}
            cell["source"] = cell["source"].replace("\n", "\r\n")
    document.update(nbformat_minor=0, metadata={"kernelspec": {"name": "conda-base"}})
    graded = grade(json.dumps(document).encode("utf-8-sig"))
    assert (graded.score, graded.doubts, graded.notes) == (FULL, "", "")


def test_written_answer_in_a_new_cell(grade, student):
    notebook = student(essay="YOUR ANSWER HERE")
    graded = grade(notebook.add("My thoughts.", before="progress", kind=new_markdown_cell))
    assert (essay(graded), graded.record.marks["essay"].score) == ("My thoughts.", None)


def test_written_answer_somewhere_else_is_not_an_automatic_zero(grade, student):
    notebook = student(essay="YOUR ANSWER HERE")
    notebook["essay_prompt"].source += "\n\nIt holds z fixed."
    graded = grade(notebook)
    assert graded.record.marks["essay"].score is None
    assert "It holds z fixed." in json.dumps(graded.notebook)


def test_written_answer_in_comments_or_another_file_is_not_an_automatic_zero(grade, student):
    blank, commented = student(essay="YOUR ANSWER HERE"), student(essay="YOUR ANSWER HERE")
    commented.cells.append(new_code_cell("# It holds z fixed."))
    submissions = [blank, commented, {"hw.ipynb": blank, "essay.pdf": b"%PDF"}]
    assert [grade(files).record.marks["essay"].score for files in submissions] == [0, None, None]


@pytest.mark.parametrize(
    "change",
    [
        lambda copy: copy.add('print(f"It is {slope}.")', before="essay_prompt"),
        lambda copy: copy.cells.append(new_code_cell('answer = "It holds z fixed."')),
        lambda copy: copy["ending_answer"].update(source="# The slope of x holds z fixed."),
    ],
    ids=["printed", "assigned", "comment in another answer"],
)
def test_written_answer_in_code_is_not_an_automatic_zero(grade, student, change):
    notebook = student(essay="YOUR ANSWER HERE")
    change(notebook)
    assert grade(notebook).record.marks["essay"].score is None


def test_the_instructors_comment_is_not_taken_for_a_written_answer(grade, other_plan):
    comment = "  # give twice the value of the argument"
    plan = other_plan(double_stub=f"double = ...{comment}")
    answer = f"double = lambda x: 2 * x{comment}"
    graded = grade(Copy(plan.released, double_answer=answer, essay="YOUR ANSWER HERE"), plan=plan)
    assert (graded.score, graded.record.marks["essay"].score, graded.doubts) == (FULL, 0, "")


@pytest.mark.parametrize("strip", [False, True])
def test_function_whose_first_line_is_given_is_found_in_a_new_cell(grade, other_plan, strip):
    stub = 'def double(x):\n    """Twice x."""'
    plan = other_plan(double_stub=stub)
    notebook = Copy(plan.released, double_answer=f"{stub}\n# YOUR CODE HERE")
    notebook.add(RIGHT["double_answer"], before="double_answer")
    assert grade(notebook.strip() if strip else notebook, plan=plan).score == FULL


@settings(max_examples=150)
@given(st.randoms(use_true_random=False))
def test_any_mangling_keeps_every_slot_once_and_all_the_students_code(plan, chance):
    notebook = Copy(plan.released)
    for number in range(chance.randrange(8)):
        at, to = (chance.randrange(len(notebook.cells)) for _ in range(2))
        match chance.randrange(5):
            case 0:
                del notebook.cells[at]
            case 1:
                notebook.cells.insert(to, notebook.cells[at])
            case 2:
                notebook.cells.insert(to, notebook.cells.pop(at))
            case 3:
                notebook.cells.insert(to, new_code_cell(f"helper{number} = 1", id=f"h{number}"))
            case 4:
                notebook.strip()
    given_text = {slot.cell.source for slot in plan.slots}
    written = {cell.source for cell in notebook.cells} - given_text
    rebuilt = rebuild(plan, read_cells(bytes(notebook)))
    assert [piece.slot for piece in rebuilt.pieces if piece.slot] == list(plan.slots)
    for pieces in filter(None, [rebuilt.pieces, rebuilt.as_left]):
        assert len({piece.slot for piece in pieces if piece.slot}) == len(plan.slots)
        kept = "\n".join(piece.cell.source for piece in pieces if piece.cell)
        assert all(source in kept for source in written)
