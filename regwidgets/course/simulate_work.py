"""One synthetic student's notebook: the solution, with known mistakes and gaps put in."""

import math
import random
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from nbformat.v4 import new_code_cell

from regwidgets.course.grading import syntax
from regwidgets.course.grading.plan import Plan, Slot
from regwidgets.course.source import ID_CELL
from regwidgets.questions import Worksheet, read_answer
from regwidgets.questions.key import Value, entries

_MARKERS = re.compile(r"^.*(BEGIN|END) SOLUTION.*\n?|^\w+ = \.\.\.\n", re.MULTILINE)
_PLOT = """import matplotlib.pyplot as plt

numbers = {sheet}.data.select_dtypes("number")
plt.scatter(numbers.iloc[:, -1], numbers.iloc[:, 0])
plt.xlabel(numbers.columns[-1])
plt.ylabel(numbers.columns[0])
plt.show()"""
_SHARE_WHO_PLOT = 0.25
_SHARE_OF_SLIPS_LEFT_BLANK = 0.2


@dataclass(frozen=True)
class Work:
    """A notebook, and the automatic marks that it was built to earn."""

    notebook: dict[str, Any]
    score: float


def do_homework(plan: Plan, student_id: str, chance: random.Random) -> Work:
    sheet = plan.sheet.for_student(student_id) if plan.sheet else None
    slip_rate = chance.betavariate(1.3, 4)
    cells, score = [], plan.auto_max
    # Variables that are wrong or unset. Later answers avoid them, so each slip costs one test.
    spoiled: set[str] = set()
    for slot in plan.slots:
        source = slot.cell.source
        if slot.grade_id == ID_CELL and sheet:
            source = f'{plan.source.id_name} = "{student_id}"'
        elif slot.role == "written":
            source = f"A synthetic answer from {student_id}, to be marked by hand."
        elif slot.role == "answer":
            source = _MARKERS.sub("", slot.original.source).strip()
            if sheet and (test := _only_test(plan, slot)):
                slips = chance.random() < slip_rate and _is_harmless(plan, slot)
                source, right = _answer(
                    slot, source, test, sheet, spoiled, chance if slips else None
                )
                score -= 0 if right else test.points
        cells.append({**slot.cell, "source": source})
        if slot.makes_worksheet and chance.random() < _SHARE_WHO_PLOT:
            cells.append(new_code_cell(_PLOT.format(sheet=plan.source.sheet_name), id="own-plot"))
    return Work({**plan.released, "cells": cells}, score)


def _reads(slot: Slot) -> set[str]:
    tree = syntax.parse(slot.original.source)
    return syntax.used(tree) if tree else set()


def _binds(slot: Slot) -> set[str]:
    tree = syntax.parse(slot.original.source)
    return syntax.assigned(tree) | syntax.imported(tree) if tree else set()


@lru_cache
def _only_test(plan: Plan, answer: Slot) -> Slot | None:
    """The test of this answer, if there is just one and it checks just one variable."""
    tests = [t for t in plan.tests if t.position > answer.position and _reads(t) & answer.names]
    if len(tests) != 1 or not (test := tests[0].test) or not test.only_checks:
        return None
    checked = [check.expression for check in test.checks]
    return tests[0] if len(checked) == 1 and set(checked) == answer.names else None


@lru_cache
def _is_harmless(plan: Plan, answer: Slot) -> bool:
    """Whether all that depends on this answer can be given as a plain number instead."""
    affected, own_tests = _binds(answer), {_only_test(plan, answer)}
    for slot in plan.slots[answer.position + 1 :]:
        if slot.is_code and slot not in own_tests and _reads(slot) & affected:
            if slot.role != "answer" or not _only_test(plan, slot):
                return False
            affected |= _binds(slot)
            own_tests.add(_only_test(plan, slot))
    return True


def _answer(
    slot: Slot,
    solution: str,
    test: Slot,
    sheet: Worksheet,
    spoiled: set[str],
    chance: random.Random | None,
) -> tuple[str, bool]:
    """An answer cell, and whether it is right. It is wrong only if ``chance`` is given."""
    assert test.test is not None
    question, (name,) = test.test.checks[0].question, slot.names
    if _reads(slot) & spoiled:
        spoiled |= _binds(slot)
        solution = f"{name} = {_literal(sheet.key(question).right)!r}"
    if chance is None:
        return solution, True
    wrong = [
        value
        for mistake in sheet.key(question).mistakes
        if all(map(math.isfinite, entries(mistake.value).values()))
        and sheet.judge(question, read_answer(value := _literal(mistake.value))).mistake
    ]
    if not wrong or chance.random() < _SHARE_OF_SLIPS_LEFT_BLANK:
        spoiled |= _binds(slot)
        return slot.cell.source, False
    spoiled.add(name)
    # The whole class shares one ranking, so that some mistakes are common.
    random.Random(question).shuffle(wrong)
    (value,) = chance.choices(wrong, [1 / rank**2 for rank in range(1, len(wrong) + 1)])
    return f"{solution}\n{name} = {value!r}", False


def _literal(value: Value) -> float | dict[str, float]:
    numbers = entries(value)
    return numbers.get("", numbers)
