"""Matrix products for code that runs beside the encoder."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def product(left: NDArray[Any], right: NDArray[Any]) -> NDArray[Any]:
    """`left @ right` on this thread. BLAS would wake threads that then spin, taking a third of the encoder's time."""
    result: NDArray[Any] = np.einsum("ij,jk->ik", left, np.ascontiguousarray(right))
    return result
