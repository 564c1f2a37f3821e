"""What one submission, and one download, may use."""

import argparse
from dataclasses import dataclass, field, fields
from typing import Any


def _limit(default: float, unit: str, meaning: str) -> Any:
    return field(default=default, metadata={"unit": unit, "meaning": meaning})


@dataclass(frozen=True)
class Limits:
    """Each field is also an option of ``grade`` and ``gradescope``."""

    cell_timeout: float = _limit(30, "SECONDS", "time for one cell")
    timeout: float = _limit(300, "SECONDS", "time for one run through a notebook")
    max_memory: float = _limit(2000, "MB", "memory for one submission")
    max_output: float = _limit(5, "MB", "output kept from one submission")
    max_disk: float = _limit(200, "MB", "files that one submission may write")
    max_processes: float = _limit(32, "N", "processes that one submission may have at once")
    max_submission: float = _limit(50, "MB", "size of one student's files")
    max_archive: float = _limit(4000, "MB", "unpacked size of the whole download")
    max_files: float = _limit(20_000, "N", "files in the whole download")

    @classmethod
    def add_arguments(cls, parser: argparse.ArgumentParser) -> None:
        group = parser.add_argument_group("limits")
        for limit in fields(cls):
            group.add_argument(
                f"--{limit.name.replace('_', '-')}",
                type=_positive,
                default=limit.default,
                metavar=limit.metadata["unit"],
                help=f"{limit.metadata['meaning']} (default: {limit.default})",
            )

    @classmethod
    def from_arguments(cls, arguments: argparse.Namespace) -> "Limits":
        return cls(**{limit.name: getattr(arguments, limit.name) for limit in fields(cls)})


def _positive(text: str) -> float:
    try:
        if 0 < float(text) <= 1e9:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0 and up to 1e9")
