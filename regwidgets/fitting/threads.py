"""Keeps linear algebra on one thread.

numpy and scipy each bring a pool of threads that spin while they wait. On matrices as narrow as
ours the two pools only fight, and on a busy or shared machine a fit takes tens of times longer.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import scipy.linalg  # noqa: F401  (loads scipy's library, so that the controller finds it)
from threadpoolctl import ThreadpoolController

_POOLS = ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit the pools for one call, and then give the user's setting back."""
    with _POOLS.limit(limits=1, user_api="blas"):
        yield
