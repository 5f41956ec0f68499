"""Share a forward pass among CPU threads a tile at a time.

torch shares out each single operation, and its threads wait for one another after every one.
With operations small enough for the cache, that waiting multiplies the run time as soon as another
program wants a core. Here a thread takes a whole tile, and a delayed thread just takes fewer.
"""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Tiler:
    """Runs work over ranges of an axis. With no threads, the whole axis is one range."""

    pool: ThreadPoolExecutor | None = None  # without one, the tiles take turns
    threads: int = 0

    def __call__(self, work: Callable[[slice], Tensor], length: int, largest: int) -> Tensor:
        """Concatenate `work` over even slices of `range(length)`, none longer than `largest`."""
        if not (self.pool or self.threads):
            return work(slice(0, length))
        threads = self.threads or 1
        count = min(length, threads * math.ceil(length / largest / threads))
        edges = [length * index // count for index in range(count + 1)]
        each = self.pool.map if self.pool else map
        return torch.cat(list(each(work, map(slice, edges, edges[1:]))))


@contextmanager
def cpu_tiler() -> Iterator[Tiler]:
    """Trade torch's threads, which follow OMP_NUM_THREADS, for as many that take tiles."""
    if (threads := torch.get_num_threads()) == 1:
        yield Tiler(threads=1)
        return
    torch.set_num_threads(1)
    try:
        with ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            yield Tiler(pool, threads)
    finally:
        torch.set_num_threads(threads)
