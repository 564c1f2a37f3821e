"""What a student waits for in a worksheet: ``python -m tests.benchmarks.checking``."""

import io
from contextlib import redirect_stdout, suppress
from functools import partial

import regwidgets as rw
from tests.benchmarks.timing import heading, ms, race, row, synthetic


def worksheet(formula, data):
    questions = {
        "Slope": rw.questions.Slope(formula, of="x0"),
        "FStatistic": rw.questions.FStatistic(formula, drop=["x0", "x1"]),
        "VIFTable": rw.questions.VIFTable(formula),
    }
    return rw.Worksheet("timing", data, student="ab123", questions=questions)


def checking(sheet, name, right):
    """A student's first check, on a fresh copy of the sheet, which has cached no fit of theirs."""
    answer = sheet.key(name).right
    if not right:
        answer = {k: 3 * answer[k] for k in dict(answer)} if name == "VIFTable" else 3 * answer

    def check():
        with suppress(rw.WrongAnswer), redirect_stdout(io.StringIO()):
            sheet.for_student(sheet.student).check(name, answer)

    return check


if __name__ == "__main__":
    cases = [synthetic(n_rows, 9) for n_rows in (442, 10_000, 100_000)]
    sheets = [worksheet(*case) for case in cases]

    def timed(label, jobs):
        row(label, *(ms(race(job, seconds=0.2)[0]) for job in jobs))

    heading("Worksheet, 9 predictors", *(f"n = {len(data):,}" for _, data in cases))
    timed("Set-up and `data`", (partial(lambda case: worksheet(*case).data, c) for c in cases))
    for name in sheets[0].questions:
        for right, word in ((True, "right"), (False, "wrong")):
            timed(f"`check` a {word} `{name}`", (checking(sheet, name, right) for sheet in sheets))
