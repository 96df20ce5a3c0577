"""Keep the linear algebra library (BLAS) to one thread.

dgapp's matrices are too small for threads to help, and one thread gives repeatable sums.
threadpoolctl can limit OpenBLAS and MKL, but not Accelerate, which NumPy uses on macOS.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_ACCELERATE = "/System/Library/Frameworks/Accelerate.framework/Accelerate"
_SINGLE_THREADED = 1  # Accelerate's BLAS_THREADING_SINGLE_THREADED


def limit_blas_before_it_loads() -> None:
    """Set the variables that the libraries read when they start. Worker processes inherit them."""
    os.environ["VECLIB_MAXIMUM_THREADS"] = "1"
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # or its idle threads slow the start


@contextmanager
def one_blas_thread(with_scipy: bool = True) -> Iterator[None]:
    """Make NumPy and SciPy compute in the calling thread alone, within the block."""
    # Both would slow the start. SciPy has a BLAS of its own, which must be loaded to be limited.
    if with_scipy:
        import scipy.linalg  # noqa: F401
    from threadpoolctl import threadpool_limits

    if sys.platform == "darwin":
        import ctypes

        # A cluster's worker may have loaded NumPy before dgapp set the variable. From macOS 15
        # there is also a switch, which holds for the calling thread.
        if set_threading := getattr(ctypes.CDLL(_ACCELERATE), "BLASSetThreading", None):
            set_threading(_SINGLE_THREADED)
    with threadpool_limits(1):
        yield
