"""The numbered references of a methods paragraph."""


class Citations:
    """Numbers the works in the order in which they are first cited."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def __call__(self, work: str) -> str:
        """Return the number, such as [3], of a work that is given by its full reference."""
        return f"[{self._numbers.setdefault(work, len(self._numbers) + 1)}]"

    @property
    def references(self) -> list[str]:
        return [f"[{number}] {work}" for work, number in self._numbers.items()]
