import pytest


@pytest.fixture
def show():
    """Make widgets that are closed when the test ends."""
    made = []

    def make(kind, *arguments, **options):
        made.append(kind(*arguments, **options))
        return made[-1]

    yield make
    for widget in made:
        widget.close()
