"""Kernel time and memory to open each widget: ``python -m tests.benchmarks.opening``."""

import io
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import regwidgets as rw
from tests.benchmarks.timing import heading, ms, race, row, synthetic

WIDGETS = [
    "AddedVariablePlot",
    "SimpsonView",
    "NoiseSlider",
    "CollinearityBootstrap",
    "ModelComparison",
]


def measure(name, n_rows):
    """Open the widget in a warm process, frames for the browser included."""
    kind, case = getattr(rw, name), synthetic(n_rows, 20)
    kind().close()
    start = time.perf_counter()
    widget = kind(*case)
    widget._hear_shim({"kind": "ready"})
    elapsed = 1000 * (time.perf_counter() - start)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return elapsed, megabytes, race(lambda: widget.snapshot().savefig(io.BytesIO()), seconds=0)[0]


if __name__ == "__main__":
    sizes = (442, 10_000, 100_000)
    columns = (f"n = {size:,}" for size in sizes)
    heading("Widget, 20 predictors", *columns, "Peak memory", "`snapshot` to PNG")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        for name in WIDGETS:
            results = [fresh.submit(measure, name, size).result() for size in sizes]
            times, memories, snapshots = zip(*results, strict=True)
            row(f"`{name}`", *map(ms, times), f"{memories[-1]:,.0f} MB", ms(snapshots[-1]))
