"""Where the independent parts of an analysis run. No result depends on the choice."""

from collections.abc import Callable, Sequence
from typing import Self, TypeVar

from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError

Item = TypeVar("Item")
Found = TypeVar("Found")


class Executor:
    """This one runs them in turn, in the calling thread. Others are in `dgapp.executors`."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def map(
        self, work: Callable[[Item, Monitor], Found], items: Sequence[Item], monitor: Monitor
    ) -> list[Found]:
        """Return the results in the order of `items`.

        `work` must pickle, and may be run twice for one item.
        """
        return [work(item, monitor) for item in items]

    def begin(self, work: Callable[[], Found]) -> Callable[[], Found]:
        """Start work on another of this computer's cores, if it can, and return how to finish it.

        `work` must pickle.
        """
        return work

    def meanwhile(self, *preloads: Callable[[], object]) -> None:
        """Take work that only fills caches, to do if others can go on with the items meanwhile."""

    def reserve(self, size: int) -> None:
        """Refuse work of which one part needs more bytes than there are."""
        refuse_over(size, free_memory(), "free on this computer")


def free_memory() -> int:
    import psutil  # it would slow the start

    return psutil.virtual_memory().available


def refuse_over(size: int, room: int, where: str) -> None:
    if size > room:
        raise InputError(
            "too-little-memory",
            f"This analysis needs about {size / 1e9:,.1f} GB of memory, and {room / 1e9:,.1f} GB "
            f"is {where}.",
            "Close other programs, use fewer measures, or use a computer with more memory.",
        )


IN_TURN = Executor()
