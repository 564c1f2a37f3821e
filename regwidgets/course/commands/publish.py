"""``regwidgets publish``: write the repository that students open."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from regwidgets.course.layout import SOLUTIONS, find_course
from regwidgets.course.publish import Links, repository_files
from regwidgets.errors import CourseError
from regwidgets.fitting.names import listing
from regwidgets.owned import OwnedFolder


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("folder", metavar="DIR", type=Path, help="a new folder, or one that this wrote before")
    add("assignments", nargs="*", metavar="ASSIGNMENT", help="default: all")
    add("--url", help="the web address that the repository will have, for the launch links")
    add("--branch", default="main", help="default: %(default)s")
    add("--hub", help="your JupyterHub's address, for nbgitpuller links")


def run(arguments: Namespace) -> int:
    """Write the repository, or nothing at all if that would replace somebody's file."""
    course, folder = find_course(), arguments.folder.resolve()
    links = Links(arguments.url, arguments.branch, arguments.hub)
    if course.root.is_relative_to(folder) or (folder / SOLUTIONS).exists():
        raise CourseError(f"{folder} has {SOLUTIONS}/ in it. Publish into a folder of its own.")
    if folder.is_relative_to(course.root):
        raise CourseError(
            f"{folder} is inside the course folder, so pushing it could push the solutions too. "
            f"Publish beside it, for example to ../{folder.name}."
        )
    assignments = course.select(arguments.assignments)
    files, target = repository_files(assignments, links), OwnedFolder(folder)
    if foreign := target.foreign(files):
        raise CourseError(
            f"nothing was written: {listing(foreign)} in {folder} would be replaced, and "
            "regwidgets did not write what is there now. Move that away, or choose another folder."
        )
    target.update(files)
    print(f"Wrote the lectures and {listing(each.name for each in assignments)} to {folder}.")
    if not arguments.url:
        print("Run this again with --url ADDRESS to get launch links in its README.")
    print("Next: commit that folder as a Git repository of its own, and push it.")
    return 0
