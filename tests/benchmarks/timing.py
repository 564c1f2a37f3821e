"""What the benchmarks share: a stopwatch, made-up data and a table."""

import statistics
import time

import numpy as np
import pandas as pd


def race(*jobs, seconds=1.5):
    """Median milliseconds of each job. They take turns, so that a busy spell hits all alike."""
    for job in jobs:
        job()
    laps, deadline = [], time.perf_counter() + seconds
    while len(laps) < 3 or time.perf_counter() < deadline:
        laps.append([])
        for job in jobs:
            start = time.perf_counter()
            job()
            laps[-1].append(1000 * (time.perf_counter() - start))
    return [statistics.median(times) for times in zip(*laps, strict=True)]


def synthetic(n_rows, n_predictors):
    """A formula and correlated random data."""
    generator = np.random.default_rng(n_rows)
    values = generator.normal(size=(n_rows, n_predictors)) + generator.normal(size=(n_rows, 1))
    data = pd.DataFrame(values, columns=[f"x{k}" for k in range(n_predictors)])
    formula = f"y ~ {' + '.join(data)}"
    return formula, data.assign(y=values.mean(axis=1) + generator.normal(size=n_rows))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def ms(value):
    return (
        f"{value:,.0f} ms" if value >= 20 else f"{value:.2g} ms" if value < 1 else f"{value:.1f} ms"
    )


def compared(job, ours, peer, theirs):
    row(job, ms(ours), peer, ms(theirs), f"{theirs / ours:.1f}x")
