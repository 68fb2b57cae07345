"""A Numba managed array that the CPU fills, a kernel doubles and the CPU reads back."""

from typing import Any

import numpy
from numba import cuda
from size_guard import require_room

COUNT = 2 << 20


def double(words: Any) -> None:
    for i in range(cuda.grid(1), words.size, cuda.gridsize(1)):
        words[i] *= 2


def main() -> None:
    if not hasattr(numpy, "row_stack"):  # numba-cuda needs it, and newer NumPy has dropped it
        vars(numpy)["row_stack"] = numpy.vstack
    require_room(COUNT * 8, cuda.current_context().get_memory_info().free)
    words = cuda.managed_array(COUNT, dtype=numpy.int64)  # finding: demand_streaming
    words[:] = 21
    cuda.jit(double)[1024, 256](words)
    cuda.synchronize()
    total = int(words.sum())
    print(total)
    if total != 42 * COUNT:
        raise SystemExit("the sum is wrong")


if __name__ == "__main__":
    main()
