"""The ``regwidgets`` command.

Each subcommand is a module with ``add_arguments(parser)`` and ``run(arguments) -> int``. Only the
one that was asked for is imported, so ``demo`` and ``--help`` work without the instructor extra.
"""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

from regwidgets.errors import RegwidgetsError

COMMANDS = {
    "demo": ("lectures.demo", "Open the lectures in JupyterLab"),
    "release": ("course.commands.release", "Generate exercises/ from solutions/"),
    "verify": ("course.commands.verify", "Prove the assignments sound over many student ids"),
    "publish": ("course.commands.publish", "Write the students' Binder repository"),
    "simulate": ("course.commands.simulate", "Make a synthetic class to try grading on"),
    "grade": ("course.commands.grade", "Grade an LMS zip or a folder of submissions"),
    "gradescope": ("course.commands.gradescope", "Write a Gradescope autograder zip"),
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run one subcommand and return its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="regwidgets", description="Teach and grade multiple regression in Jupyter."
    )
    parser.add_argument("--version", action="version", version=version("regwidgets"))
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    try:
        for name, (home, summary) in COMMANDS.items():
            subparser = subparsers.add_parser(name, help=summary, description=summary)
            if words[:1] == [name]:
                command = import_module(f"regwidgets.{home}")
                command.add_arguments(subparser)
                subparser.set_defaults(run=command.run)
        arguments = parser.parse_args(words or ["--help"])
        return int(arguments.run(arguments))
    except ModuleNotFoundError as error:
        problem = (
            f"this command needs {error.name}, which comes with the instructor extra. "
            'In the regwidgets source folder, run: pip install ".[instructor]"'
        )
    except (RegwidgetsError, OSError) as error:
        problem = str(error)
    except KeyboardInterrupt:
        return 130
    print(f"regwidgets: {problem}", file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main())
