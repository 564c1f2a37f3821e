"""The lecture notebooks, which ship inside the package."""

from importlib.resources import files

TOUR = "00-tour.ipynb"


def notebooks() -> dict[str, bytes]:
    """Each notebook's content by file name, in teaching order."""
    found = sorted(files(__name__).iterdir(), key=lambda entry: entry.name)
    return {entry.name: entry.read_bytes() for entry in found if entry.name.endswith(".ipynb")}
