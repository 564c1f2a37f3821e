"""Rewrite binder/ with the versions installed here. Run it after the checks have passed."""

from pathlib import Path

from regwidgets.course.binder import binder_files
from regwidgets.course.bundle import pinned
from regwidgets.lectures import TOUR

if __name__ == "__main__":
    for name, content in binder_files(pinned([]), "", f"regwidgets/lectures/{TOUR}").items():
        (Path(__file__).parent.parent / name).write_bytes(content)
