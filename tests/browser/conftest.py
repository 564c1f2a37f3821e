import pytest

from tests.browser import harness


@pytest.fixture(scope="package")
def browser():
    with harness.chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebooks")
    with harness.jupyter(folder) as url:
        yield url, folder


@pytest.fixture(scope="package")
def open_lab(browser, server):
    url, folder = server
    return lambda **options: harness.Lab(
        browser, url, harness.write_notebook(folder, "", ""), **options
    )


@pytest.fixture(scope="package")
def shared_lab(open_lab):
    lab = open_lab()
    yield lab
    lab.close()


@pytest.fixture
def lab(shared_lab):
    """JupyterLab at 1280x720. The page must end the test without a script error."""
    shared_lab.errors.clear()
    yield shared_lab
    shared_lab.page.emulate_media(color_scheme="light")
    assert shared_lab.errors == []
