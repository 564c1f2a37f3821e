"""Every exception that regwidgets raises on purpose."""


class RegwidgetsError(Exception):
    """Base class. The message names the cause and the next step."""


class ModelError(RegwidgetsError, ValueError):
    """The formula, the data or an argument has no right answer."""


class CheckerError(RegwidgetsError, RuntimeError):
    """A worksheet or its checker is at fault, not the student's answer."""


class CourseError(RegwidgetsError):
    """A command cannot go on with the folder, file or system that it was given."""


class WrongAnswer(RegwidgetsError, AssertionError):
    """A student's answer earns no marks."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows these lines in place of the traceback, which would bury the hint.
        return str(self).splitlines()
