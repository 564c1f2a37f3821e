import stat
import zipfile

import pytest

from regwidgets.course.lms.files import UnreadableFile, list_files
from regwidgets.course.lms.submissions import group_by_student
from regwidgets.errors import CourseError
from tests.course.grading.homework import write_files


def grouped(root, *names):
    files = list_files(write_files(root, dict.fromkeys(names, b"{}")), 100, 1)
    return {
        submission.student: (
            submission.name,
            submission.late,
            [str(n) for n, _ in submission.files],
        )
        for submission in group_by_student(files)
    }


@pytest.mark.parametrize(
    ("name", "student", "details"),
    [
        ("onestudent_123_456_hw.ipynb", "123", ("onestudent", False, ["hw.ipynb"])),
        ("onestudent_LATE_123_456_hw-1.ipynb", "123", ("onestudent", True, ["hw-1.ipynb"])),
        ("de_la_one_123_456_hw_1_2_x.ipynb", "123", ("de_la_one", False, ["hw_1_2_x.ipynb"])),
        ("学生_123_456_01_02_hw.ipynb", "123", ("学生", False, ["01_02_hw.ipynb"])),
        ("late_123_456_hw.ipynb", "123", ("late", False, ["hw.ipynb"])),
        ("123_456_7_hw.ipynb", "456", ("123", False, ["hw.ipynb"])),
        ("anon_Ab3xZ_456_1_2_hw.ipynb", "anon_Ab3xZ", ("", False, ["1_2_hw.ipynb"])),
        ("anon_12345_456_hw.ipynb", "anon_12345", ("", False, ["hw.ipynb"])),
        ("LATE_anon_Ab3xZ_456_hw.ipynb", "anon_Ab3xZ", ("", True, ["hw.ipynb"])),
        ("one_123_text.html", "123", ("one", False, ["text.html"])),
        ("Student One_77_assignsubmission_file/a/b", "77", ("Student One", False, ["a/b"])),
        ("Student One_77_assignsubmission_file_/hw", "77", ("Student One", False, ["hw"])),
        ("Student 1_77_assignsubmission_file_1_2_hw", "77", ("Student 1", False, ["1_2_hw"])),
        ("unzipped/one_123_456_hw.ipynb", "123", ("one", False, ["hw.ipynb"])),
        ("ab1/week 1/hw.ipynb", "ab1", ("", False, ["week 1/hw.ipynb"])),
        ("a.b1 (2).IPYNB.json", "a.b1", ("", False, ["a.b1 (2).IPYNB.json"])),
        ("first.last.ipynb", "first.last", ("", False, ["first.last.ipynb"])),
    ],
)
@pytest.mark.parametrize("container", ["download.zip", "folder"])
def test_whose_file(tmp_path, container, name, student, details):
    assert grouped(tmp_path / container, name) == {student: details}


def test_a_zipped_folder_of_students_with_litter(tmp_path):
    litter = ["__MACOSX/class/._a.ipynb", ".DS_Store", "class/b/.ipynb_checkpoints/hw.ipynb"]
    names = ["class/a.ipynb", "class\\b\\hw.ipynb", "class/c_1_2_x.ipynb", "class/Thumbs.db"]
    assert list(grouped(tmp_path / "download.zip", *names, *litter)) == ["a", "b", "c_1_2_x"]


def test_moodle_text_and_file_belong_to_one_student(tmp_path):
    names = ["A_7_assignsubmission_file/hw.ipynb", "A_7_assignsubmission_onlinetext/text.html"]
    assert grouped(tmp_path / "a.zip", *names) == {"7": ("A", False, ["hw.ipynb", "text.html"])}


@pytest.mark.parametrize("name", ["../x", "a/../../x", "/x", "..\\x", "C:\\x", "__MACOSX/../../x"])
def test_paths_that_lead_outside_are_refused(tmp_path, name):
    with pytest.raises(CourseError, match="outside the archive"):
        grouped(tmp_path / "download.zip", "fine.ipynb", name)


def test_links_are_never_followed(tmp_path):
    link = zipfile.ZipInfo("a.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(link, "private")
    with pytest.raises(CourseError, match="link"):
        list_files(tmp_path / "a.zip", 10, 1)
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder/a.ipynb").symlink_to(tmp_path / "a.zip")
    with pytest.raises(UnreadableFile, match="link"):
        list_files(tmp_path / "folder", 10, 1)[0].read()


def test_one_damaged_member_spares_the_others(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("a", "first")
        archive.writestr("b", "second")
    path.write_bytes(path.read_bytes().replace(b"first", b"fir5t"))
    damaged, sound = list_files(path, 10, 1)
    assert sound.read() == b"second"
    with pytest.raises(UnreadableFile, match="damaged"):
        damaged.read()


def test_half_a_zip_is_refused(tmp_path):
    path = write_files(tmp_path / "a.zip", {"a": b"1"})
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(CourseError, match="Download it again"):
        list_files(path, 10, 1)
