"""The SVD of rows that differ widely in scale, by Drmač and Veselić's Jacobi method (2008).

Kept for accuracy: an ordinary SVD takes the small rows for rounding error.
"""

import ctypes

import numpy as np
from scipy.linalg import cython_lapack

from linreg.support.arrays import Floats


def graded_svd(rows: Floats, scale_ratio: float) -> tuple[Floats, Floats, Floats]:
    """U, s and V, where rows = U·diag(s)·Vᵀ. There are at least as many rows as columns."""
    u, s, v = _dgejsv(rows)
    # U's rounding error in a large row outweighs a whole small row. Each pass removes 12 digits
    # of it, by making every vector orthogonal to those of larger singular values.
    exact = (rows @ v / s).T
    for _ in range(int(np.log10(scale_ratio) / 12) + 1):
        u -= u @ np.triu(exact @ u, 1)
    return u, s, v


def _dgejsv(rows: Floats) -> tuple[Floats, Floats, Floats]:
    """SciPy's Python wrapper would hold the GIL for minutes. A call through ctypes releases it."""
    capsule, api = cython_lapack.__pyx_capi__["dgejsv"], ctypes.pythonapi
    name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", api))(capsule)
    unwrap = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    routine = ctypes.CFUNCTYPE(None)(unwrap(("PyCapsule_GetPointer", api))(capsule, name))
    (m, n), a = rows.shape, np.array(rows, float, order="F")
    s, u, v = np.empty(n), np.empty((m, n), order="F"), np.empty((n, n), order="F")
    work, iwork = np.empty(2 * m + 6 * n + 2 * n * n + 7), np.empty(m + 3 * n, np.intc)
    # The jobs ask for row pivoting and both sets of vectors. The last argument is the status.
    arguments = m, n, a, m, s, u, m, v, n, work, len(work), iwork, 0
    arrays = [x if isinstance(x, np.ndarray) else np.array(x, np.intc) for x in arguments]
    routine(b"F", b"U", b"V", b"N", b"N", b"N", *(x.ctypes for x in arrays))
    return u, s * (work[0] / work[1]), v
