"""Five rounds of writing 128 MiB on the CPU and summing it on the GPU, in CuPy."""

import ctypes
import sys
import time

import cupy
import numpy
from size_guard import require_room

SIZE = 128 << 20
COUNT = SIZE // 8


def main() -> None:
    cupy.ones(COUNT, dtype=cupy.int64).sum().item()  # builds the kernels, on device memory
    require_room(SIZE, cupy.cuda.runtime.memGetInfo()[0])
    memory = cupy.cuda.malloc_managed(SIZE)  # finding: demand_streaming
    on_gpu = cupy.ndarray((COUNT,), cupy.int64, memory)
    same_bytes = memoryview((ctypes.c_char * SIZE).from_address(memory.ptr))
    on_cpu = numpy.frombuffer(same_bytes, numpy.int64)
    for value in range(1, 6):
        on_cpu[:] = value
        began = time.perf_counter()
        total = on_gpu.sum().item()
        print(f"GPU step: {(time.perf_counter() - began) * 1000:.2f} ms", file=sys.stderr)
        print(total)
        if total != value * COUNT:
            raise SystemExit("the sum is wrong")


if __name__ == "__main__":
    main()
