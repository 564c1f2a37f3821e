"""Real Jupyter servers and a real Chromium, on loopback only.

The browser tests, the benchmarks and scripts/screenshots.py all drive notebooks through this.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import nbformat
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = int(os.environ.get("PATIENCE_MS", 60_000))
expect.set_options(timeout=PATIENCE_MS // 2)

_SETTINGS = {
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/apputils-extension/themes": {"adaptive-theme": True},
    "@jupyterlab/docmanager-extension/plugin": {"autosave": False},
}
_EXECUTE = """async (code) => {
  const kernel = window.jupyterapp.shell.currentWidget.sessionContext.session.kernel;
  const future = kernel.requestExecute({ code, store_history: false });
  let printed = "";
  future.onIOPub = ({ content }) => { if (content.name === "stdout") printed += content.text; };
  const { content } = await future.done;
  if (content.status !== "ok") throw new Error(content.traceback.join("\\n"));
  return printed;
}"""


def wait_until(condition, what):
    """Poll `condition` until it gives something true."""
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(0.05)
    return found


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def chromium():
    """The system's Chromium, or Playwright's own if there is none. Without either, this fails."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("chromium-browser"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        yield browser
        browser.close()


def private_jupyter(folder):
    """Environment variables that keep Jupyter's settings and state inside `folder`."""
    home = Path(folder) / ".jupyter-home"
    for name, settings in _SETTINGS.items():
        path = home / "lab" / "user-settings" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings))
    names = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return os.environ | dict.fromkeys(names, str(home)) | {"PATH": path}


@contextmanager
def running(command, folder, port):
    """Run a server in `folder` until the block ends, and give its address once it listens."""
    log = Path(folder) / ".server.log"
    with log.open("w") as stream:
        process = subprocess.Popen(
            command, cwd=folder, env=private_jupyter(folder), stdout=stream, stderr=stream
        )

    def listening():
        if process.poll() is not None:
            raise RuntimeError(f"The server stopped:\n{log.read_text()}")
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        wait_until(listening, "the server")
        yield f"http://127.0.0.1:{port}"
    finally:
        process.terminate()
        process.wait()


def jupyter(folder, python=sys.executable):
    """One server that offers JupyterLab at /lab, Notebook at /notebooks and Voilà at /voila."""
    port = free_port()
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        f"--port={port}",
        "--IdentityProvider.token=",
        "--ServerApp.disable_check_xsrf=True",
        "--LabApp.expose_app_in_browser=True",
        "--JupyterNotebookApp.expose_app_in_browser=True",
    ]
    return running([python, "-m", "jupyterlab", *options], folder, port)


def write_notebook(folder, *cells):
    """Write a notebook of code cells and give its name."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    name = f"{uuid.uuid4().hex[:8]}.ipynb"
    nbformat.write(notebook, Path(folder) / name)
    return name


class Lab:
    """A notebook that is open in a browser tab, with its kernel ready."""

    def __init__(self, browser, url, name, app="lab", **context):
        context.setdefault("viewport", {"width": 1280, "height": 720})
        self.page = browser.new_context(**context).new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self.errors = []
        route = f"lab/workspaces/{uuid.uuid4().hex}/tree" if app == "lab" else "notebooks"
        self.page.goto(f"{url}/{route}/{name}")
        self.page.wait_for_function(
            """() => window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel
                ?.status === "idle" && !document.getElementById("jupyterlab-splash")"""
        )

        self.page.on("pageerror", self._note_error)

    def _note_error(self, error):
        # anywidget says this if a module takes over 2 s to load, which shim.js survives.
        if "[anywidget] Failed to initialize model" not in error.message:
            self.errors.append(error.stack or str(error))

    def execute(self, code):
        """Run code in the kernel, outside any cell, and give what it printed."""
        return self.page.evaluate(_EXECUTE, code)

    def value(self, expression):
        """Evaluate an expression in the kernel."""
        return json.loads(self.execute(f"print(__import__('json').dumps({expression}))"))

    def wait_for(self, expression):
        """Wait until an expression is true in the kernel."""
        wait_until(lambda: self.value(f"bool({expression})"), expression)

    def run_cell(self, code, index=0):
        """Put code into a cell and run it, as Ctrl+Enter does."""
        self.page.evaluate(
            """([code, index]) => {
              const notebook = window.jupyterapp.shell.currentWidget.content;
              notebook.activeCellIndex = index;
              notebook.activeCell.model.sharedModel.setSource(code);
              return window.jupyterapp.commands.execute("notebook:run-cell");
            }""",
            [code, index],
        )

    def show(self, code, index=0, shim=True):
        """Run `w = code` in a cell, and give the widget once it is drawn and in view."""
        widget = self.page.locator(".jp-CodeCell").nth(index).locator(".regwidgets")
        self.run_cell("", index)
        expect(widget).to_have_count(0)
        self.run_cell(f"import regwidgets as rw\nw = {code}\nw", index)
        widget.scroll_into_view_if_needed()
        wait_drawn(widget)
        if shim:
            self.wait_for("w._shim.attached")
        widget.evaluate("widget => widget.scrollIntoView({block: 'center'})")
        return widget

    def close(self):
        self.page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        self.page.context.close()


def wait_drawn(widget):
    """Wait until every visible figure has marks, and has caught up with the size of its box."""
    widget.page.wait_for_function(
        """widget => {
          const figures = [...widget.querySelectorAll(".bqplot")].filter(f => f.offsetParent);
          return figures.length && figures.every(figure => {
            const area = figure.querySelector(".plotarea_background")?.getBoundingClientRect();
            const box = figure.getBoundingClientRect();
            return area && figure.querySelector(".line[d]")
              && Math.abs(box.bottom - area.bottom - 48) < 0.6
              && Math.abs(box.right - area.right - 18) < 0.6;
          });
        }""",
        arg=widget.element_handle(),
    )


def centre(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
