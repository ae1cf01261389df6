"""Sorting inside kernels. Numba's own takes seconds to compile, and allocates on every call."""

from typing import Any

from numpy.typing import NDArray

from phraseproj_cp.core.kernels.compiled import inner


@inner
def sort(keys: NDArray[Any]) -> None:
    """Shell sort, with the gaps 1, 4, 13, 40 and so on."""
    gap = 1
    while gap < len(keys) // 3:
        gap = 3 * gap + 1
    while gap:
        for k in range(gap, len(keys)):
            key, at = keys[k], k
            while at >= gap and keys[at - gap] > key:
                keys[at] = keys[at - gap]
                at -= gap
            keys[at] = key
        gap //= 3
