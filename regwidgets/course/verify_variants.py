"""Trying every question of a worksheet on many students' rows."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from regwidgets.errors import CheckerError
from regwidgets.questions import Key, Verdict, Worksheet, judge, read_answer
from regwidgets.questions.key import column, entries
from regwidgets.questions.rounding import rounded, same, tolerance

Numbers = dict[str, float]


@dataclass
class Trial:
    """How one question fared. Each list holds the ids that it happened to.

    Attributes
    ----------
    keys : dict
        The key of each id that could be fitted.
    faults : dict
        The error of each id that could not.
    right_refused : list
        The right value, unrounded or at the stated precision, earned nothing.
    routes_refused : list
        Right work with rounded steps earned nothing, because a mistake gives the same number.
    accepted : dict
        By name, the mistakes that earned marks.
    """

    digits: int
    keys: dict[str, Key] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    right_refused: list[str] = field(default_factory=list)
    routes_refused: list[str] = field(default_factory=list)
    accepted: dict[str, list[str]] = field(default_factory=dict)
    _reaches: dict[str, tuple[float, float]] = field(default_factory=dict)

    def add(self, student: str, key: Key) -> None:
        """Hand in every right and wrong value that the key knows of."""
        self.keys[student] = key
        if not all(v.correct for v in self._verdicts(key, entries(key.right))):
            self.right_refused.append(student)
        if not all(self._judge(key, route).correct for route in self._routes(key)):
            self.routes_refused.append(student)
        label = next(iter(entries(key.right)))
        low, high = self._reaches[student] = self._reach(key, label)
        passing = {
            mistake.name
            for mistake in key.mistakes
            if not mistake.slight
            and any(low <= value <= high for value in column([mistake.value], label))
            and any(v.correct for v in self._verdicts(key, entries(mistake.value)))
        }
        for name in sorted(passing):
            self.accepted.setdefault(name, []).append(student)

    def varies(self) -> bool:
        """Tell whether the right value depends on the student."""
        first, *others = (entries(key.right) for key in self.keys.values())
        return any(
            other.keys() != first.keys() or not all(map(same, other.values(), first.values()))
            for other in others
        )

    def shared(self) -> float:
        """Return the share of ordered pairs in which one student's answer passes for the other."""
        counts = Counter(
            tuple(self._as_stated(key, entries(key.right)).items()) for key in self.keys.values()
        )
        answers = sorted(counts, key=lambda answer: answer[0][1])
        firsts = [answer[0][1] for answer in answers]
        passes = 0
        for student, key in self.keys.items():
            low, high = self._reaches[student]
            for answer in answers[bisect_left(firsts, low) : bisect_right(firsts, high)]:
                passes += counts[answer] * self._judge(key, dict(answer)).correct
        students = len(self.keys)
        return max(0, passes - students) / max(1, students * (students - 1))

    def passes_for(self, number: float) -> list[str]:
        """Return the ids for whom one number is a right answer."""
        return [
            student
            for student, key in self.keys.items()
            if self._reaches[student][0] <= number <= self._reaches[student][1]
            and self._judge(key, {"": number}).correct
        ]

    def _reach(self, key: Key, label: str) -> tuple[float, float]:
        """Bounds on one entry of any accepted answer, to save judging those that are far off."""
        values = column((key.right, *key.also, *key.printed), label)
        slack = (key.margin or 0) + 3 * tolerance(max(map(abs, values)), self.digits)
        return min(values) - slack, max(values) + slack

    def _routes(self, key: Key) -> Iterator[Numbers]:
        """Each acceptable value as a student would write it, one entry at a time."""
        right = entries(key.right)
        for label in right:
            also = sorted(column(key.also, label))
            # Unrounded routes are legion, and only the extremes come near anything else.
            values = {*also[:1], *also[-1:], *filter(None, column(key.printed, label))}
            values |= {self._as_stated(key, {label: value})[label] for value in also}
            yield from ({**right, label: value} for value in values)

    def _as_stated(self, key: Key, numbers: Numbers) -> Numbers:
        if key.margin is not None:
            return numbers
        return {label: rounded(number, self.digits) for label, number in numbers.items()}

    def _verdicts(self, key: Key, numbers: Numbers) -> Iterator[Verdict]:
        return (self._judge(key, form) for form in (numbers, self._as_stated(key, numbers)))

    def _judge(self, key: Key, numbers: Numbers) -> Verdict:
        return judge(key, read_answer(numbers), self.digits)


def try_variants(sheet: Worksheet, students: Sequence[str]) -> dict[str, Trial]:
    """Try each question for each student."""
    trials = {name: Trial(sheet.digits) for name in sheet.questions}
    for student in students:
        theirs = sheet.for_student(student)
        for name, trial in trials.items():
            try:
                trial.add(student, theirs.key(name))
            except CheckerError as error:
                trial.faults[student] = str(error.__cause__ or error)
    return trials
