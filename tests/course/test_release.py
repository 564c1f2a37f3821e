import nbformat
import pytest
from nbformat.v4 import new_output

from regwidgets.cli import main
from tests.course.drafts import Draft, cell


@pytest.fixture
def draft(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Draft(tmp_path)


def test_students_get_the_data_but_no_solution_hidden_test_or_output(draft, tmp_path):
    draft.cell("area_answer").outputs = [new_output("stream", name="stdout", text="slope 11.2345")]
    draft.notebook.metadata.widgets = {"state": "slope 11.2345"}
    assignment = draft.save()
    assert main(["release"]) == 0

    text = assignment.released_notebook.read_text(encoding="utf-8")
    for secret in ("11.2345", "SOLUTION", "fit.params", "[0, 0, 9]", "instructor"):
        assert secret not in text
    released = nbformat.reads(text, 4)
    assert cell(released, "area_answer").source == "area_slope = ...\n# YOUR CODE HERE"
    assert cell(released, "setup").metadata.editable is False
    assert sorted(path.name for path in assignment.released_folder.iterdir()) == [
        "rents.csv",
        "rents.ipynb",
    ]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["exercises", "solutions"]


def test_check_finds_drift_and_writes_nothing(draft, capsys):
    assignment = draft.assignment
    assert main(["release", "--check"]) == 1
    assert not assignment.released_folder.exists()
    main(["release"])
    assert main(["release", "--check"]) == 0

    before = assignment.released_notebook.read_bytes()
    draft.replace("area_prompt", "What is", "Find")
    assert main(["release", "--check", "rents"]) == 1
    assert "rents.ipynb is out of date" in capsys.readouterr().out
    assert assignment.released_notebook.read_bytes() == before

    main(["release"])
    (assignment.source_folder / "rents.csv").write_text("rent\n1\n")
    assert main(["release", "--check"]) == 1


def test_running_the_solution_or_a_windows_checkout_is_no_drift(draft):
    main(["release"])
    released = draft.assignment.released_notebook
    released.write_bytes(released.read_bytes().replace(b"\n", b"\r\n"))
    draft.cell("setup").outputs = [new_output("stream", name="stdout", text="ran")]
    draft.cell("setup").execution_count = 3
    draft.save()
    assert main(["release", "--check"]) == 0


def test_a_stray_file_is_reported_and_kept(draft, capsys):
    main(["release"])
    stray = draft.assignment.released_folder / "my-answers.ipynb"
    stray.write_text("mine")
    assert main(["release"]) == 0
    assert main(["release", "--check"]) == 1
    assert "my-answers.ipynb does not come from" in capsys.readouterr().out
    assert stray.read_text() == "mine"


def test_work_done_in_the_released_notebook_is_kept_aside(draft, capsys):
    main(["release"])
    path = draft.assignment.released_notebook
    worked = nbformat.read(path, 4)
    cell(worked, "area_answer").source = "area_slope = 'an hour of work'"
    nbformat.write(worked, path)
    assert main(["release"]) == 0
    assert "an hour of work" not in path.read_text(encoding="utf-8")
    [kept] = (draft.assignment.root / "replaced").rglob("*.ipynb")
    assert "an hour of work" in kept.read_text(encoding="utf-8")
    assert kept.name in capsys.readouterr().out

    draft.replace("area_prompt", "What is", "Find")
    main(["release"])
    assert list((draft.assignment.root / "replaced").rglob("*.ipynb")) == [kept]


def test_the_courses_own_nbgrader_settings_apply(draft, tmp_path):
    draft.replace("centre", "HIDDEN TESTS", "GEHEIM")
    (tmp_path / "nbgrader_config.py").write_text(
        "c.ClearHiddenTests.begin_test_delimeter = 'BEGIN GEHEIM'\n"
        "c.ClearHiddenTests.end_test_delimeter = 'END GEHEIM'\n"
    )
    assert main(["release"]) == 0
    assert "[0, 0, 9]" not in draft.assignment.released_notebook.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("grade_id", "old", "new", "message"),
    [
        ("area_answer", "### END SOLUTION", "", "no end solution statement"),
        ("setup", "print(sheet)", "### BEGIN SOLUTION\n### END SOLUTION", "non-solution cell"),
        ("centre", "### BEGIN", "### AUTOTEST x\n### BEGIN", "AUTOTEST"),
    ],
)
def test_a_malformed_source_releases_nothing(draft, capsys, grade_id, old, new, message):
    draft.replace(grade_id, old, new)
    assert main(["release"]) == 2
    assert message in capsys.readouterr().err
    assert not draft.assignment.released_folder.exists()


def test_a_pasted_cell_is_refused_by_its_id(draft, capsys):
    draft.cell("spread").metadata.nbgrader.grade_id = "area"
    draft.save()
    assert main(["release"]) == 2
    assert "area" in capsys.readouterr().err
