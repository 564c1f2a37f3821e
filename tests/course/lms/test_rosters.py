import csv
import io

import pytest

from regwidgets.course.lms.roster import read_roster
from regwidgets.course.lms.spreadsheet import to_csv
from regwidgets.course.lms.upload import plan_upload
from regwidgets.errors import CourseError

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Week 1 (8),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,40.00,(read only)
"Étudiant, Un",11,009001,ab1@example.edu,A,5,,100
"Two, Student",12,,ab2,A,4,EX,80
"=Three, Student",13,9003,ab3,A,3,7.5,60
"""
MOODLE = """Identifier,"Full name","Email address",Status,Grade,"Maximum Grade",\
"Grade can be changed","Last modified (submission)","Online text","Last modified (grade)"
"Participant 71","Student One",ab1@example.edu,"Submitted - 2 hours late",,100.00,Yes,-,=1+1,-
"Participant 72","Student Two",ab2@example.edu,"No submission",,100.00,Yes,-,,-
"""
GERMAN = """ID,Vollständiger Name,Matrikelnummer,E-Mail-Adresse,Status,Bewertung,Bestwertung,\
Bewertung kann geändert werden,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung)
Teilnehmer/in71,Student Eins,4001,ab1@example.edu,Zur Bewertung abgegeben,,"10,00",Ja,-,-
Teilnehmer/in72,Student Zwei,4002,ab2@example.edu,Keine Abgabe,"3,00","10,00",Ja,-,-
"""
PLAIN = "Name,Student ID,Year,Term,Group,Tutor\nStudent 1,stud1,,2,A,x\nStudent 2,stud2,,2,A,x\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "roster.csv").write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return read_roster(tmp_path / "roster.csv")

    return read


def people(roster):
    return [(person.key, person.name, set(person.ids), person.late) for person in roster.people]


def table(text):
    return list(csv.reader(io.StringIO(text)))


def saved_with(text, separator):
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(table(text))
    return out.getvalue()


def test_canvas(read):
    assert people(read(CANVAS)) == [
        ("11", "Étudiant, Un", {"11", "009001", "ab1@example.edu", "ab1"}, False),
        ("12", "Two, Student", {"12", "ab2"}, False),
        ("13", "=Three, Student", {"13", "9003", "ab3"}, False),
    ]


def test_moodle_in_any_language(read):
    assert people(read(MOODLE))[0] == ("71", "Student One", {"ab1@example.edu", "ab1"}, True)
    ids = {"4002", "ab2@example.edu", "ab2"}
    assert people(read(GERMAN))[1] == ("72", "Student Zwei", ids, False)


@pytest.mark.parametrize(("name", "encoding"), [("介辈均竞", "utf-8"), ("Zoë Ørn", "cp1252")])
def test_names_in_any_script(read, name, encoding):
    assert read(f"id,name\n1,{name}\n".encode(encoding)).people[0].name == name


def test_a_plain_list_is_not_taken_for_moodles(read):
    roster = read(PLAIN)
    assert (roster.kind, people(roster)[0]) == ("plain", ("stud1", "Student 1", {"stud1"}, False))
    assert plan_upload(roster, "hw", 10, None) is None


@pytest.mark.parametrize("clean", [CANVAS, MOODLE, GERMAN, PLAIN], ids=range(4))
@pytest.mark.parametrize(
    "save",
    [
        lambda text: saved_with(text, ";"),
        lambda text: saved_with(text, "\t").encode("utf-16"),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "Statistics 101, autumn,,,,,,,,\n\n" + text.replace("\n", "\n,,,\n"),
        lambda text: text.partition("\n")[0].upper() + "\n" + text.partition("\n")[2],
        lambda text: text + text,
    ],
)
def test_as_people_save_it(read, clean, save):
    assert people(read(save(clean))) == people(read(clean))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("ab1\nab2\n", "no header"),
        ("id,name\n", "no students"),
        ("id,name\n1,A\n1,B\n", "two students have the id 1"),
        ("name,id\nOne, Student,1\n", "more cells than the header"),
        ("name,id\nOne,\n", "no usable id"),
        ("id,name\n1.23E+11,A\n", "rounded the id"),
        (b"PK\x03\x04" + bytes(range(256)) * 9, "Save it as CSV"),
        (GERMAN + "Summe,,,,,3,20,,,\n", "'Summe' has no usable id"),
    ],
    ids=range(8),
)
def test_an_unusable_roster_names_the_cause(read, content, message):
    with pytest.raises(CourseError, match=message):
        read(content)


def test_canvas_upload_is_scaled_and_touches_nothing_else(read):
    upload = plan_upload(read(CANVAS), "week-1", 20, None)
    assert table(upload.fill({"11": 13.5, "12": 20})) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Week 1 (8)"],
        ["    Points Possible", "", "", "", "", "40"],
        ["Étudiant, Un", "11", "009001", "ab1@example.edu", "A", "27"],
        ["Two, Student", "12", "", "ab2", "A", "EX"],
        ["'=Three, Student", "13", "9003", "ab3", "A", "7.5"],
    ]
    assert "out of 20 to the LMS's 40" in upload.remarks()[0]


def test_choosing_the_canvas_column(read):
    roster = read(CANVAS)
    assert {plan_upload(roster, "hw", 5, title).title for title in ("quiz", "7", "Quiz (7)")} == {
        "Quiz (7)"
    }
    new = plan_upload(roster, "hw", 20, None)
    assert [row[-1] for row in table(new.fill({"11": 0}))] == ["hw", "20", "0", "", ""]
    assert "--column" in new.remarks()[0]
    with pytest.raises(CourseError, match=r"Quiz \(7\); Week 1 \(8\)"):
        plan_upload(roster, "hw", 20, "Week 2")
    for taken in ("ID", "Current Score"):
        with pytest.raises(CourseError, match="No columns"):
            plan_upload(roster, "hw", 20, taken)


def test_moodle_upload_keeps_the_worksheets_language_and_decimal_mark(read):
    english = table(plan_upload(read(MOODLE), "hw", 20, None).fill({"71": 13.5}))
    assert [(row[4], row[8]) for row in english[1:]] == [("67.5", "'=1+1"), ("", "")]
    expected = table(GERMAN)
    expected[1][5] = "6,75"
    assert table(plan_upload(read(GERMAN), "hw", 20, None).fill({"71": 13.5})) == expected


@pytest.mark.parametrize(
    "order",
    ["1023456789", "9876543210", "0123465789", "0134526789", "012346789"],
)
def test_a_rearranged_translated_worksheet_is_refused(read, order):
    text = to_csv([[row[int(at)] for at in order] for row in table(GERMAN)])
    with pytest.raises(CourseError, match="columns were moved or deleted"):
        read(text)


def test_a_moodle_scale_is_refused(read):
    with pytest.raises(CourseError, match="grade type to Point"):
        plan_upload(read(MOODLE.replace("100.00", "Pass")), "hw", 20, None)


def test_text_never_becomes_a_formula():
    cells = ["=A1", "+A1", "-A1", "@A1", "\t=A1", "-1.5", "-", "a=b", None, 10.0, 0.0]
    expected = ["'=A1", "'+A1", "'-A1", "'@A1", "'\t=A1", "-1.5", "-", "a=b", "", "10", "0"]
    assert table(to_csv([cells])) == [expected]
