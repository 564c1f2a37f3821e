"""``regwidgets demo``: copy the lectures where they can be edited, and open them."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from regwidgets.lectures import TOUR, notebooks
from regwidgets.owned import OwnedFolder


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add(
        "--dir",
        type=Path,
        default=Path("regwidgets-lectures"),
        help="where your copies go (default: %(default)s)",
    )
    add("--app", action="store_true", help="serve them through Voilà, with the code hidden")
    add("--port", type=int, help="default: the first free one")
    add("--no-browser", action="store_true", help="print the address without opening it")


def run(arguments: Namespace) -> int:
    """Serve the lectures until the user stops the server."""
    folder = arguments.dir.resolve()
    options = ["--no-browser"] * arguments.no_browser
    if arguments.port:
        options.append(f"--port={arguments.port}")
    if arguments.app:
        from voila.app import Voila

        launch = Voila.launch_instance
        options.insert(0, str(folder))
    else:
        from jupyterlab.labapp import LabApp

        launch = LabApp.launch_instance
        options += [f"--ServerApp.root_dir={folder}", f"--LabApp.default_url=/lab/tree/{TOUR}"]
        # In a container the only user is often root, which Jupyter refuses unless told.
        options += ["--allow-root"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    for name in OwnedFolder(folder).update(notebooks()):
        print(f"Kept your version of {name}. Delete it to get a fresh copy.", flush=True)
    print(f"The lectures are in {folder}. Press Ctrl+C to stop.", flush=True)
    launch(options)
    return 0
