"""Kernel time and memory to open each widget: ``python -m tests.benchmarks.opening``."""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import regwidgets as rw
from tests.benchmarks.timing import heading, ms, row, synthetic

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
    return elapsed, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


if __name__ == "__main__":
    sizes = (442, 10_000, 100_000)
    heading("Widget, 20 predictors", *(f"n = {size:,}" for size in sizes), "Peak memory")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        for name in WIDGETS:
            results = [fresh.submit(measure, name, size).result() for size in sizes]
            row(f"`{name}`", *(ms(elapsed) for elapsed, _ in results), f"{results[-1][1]:,.0f} MB")
