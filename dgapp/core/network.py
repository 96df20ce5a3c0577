"""Known interactions between proteins."""

from dgapp.core.records import record


@record("network", eq=True)
class Network:
    edges: tuple[tuple[str, str, float], ...]  # two proteins, and a confidence from 0 to 1
    asked_as: tuple[tuple[str, str], ...] = ()  # STRING's name for a protein, and the user's

    @property
    def proteins(self) -> list[str]:
        names = (name for edge in self.edges for name in edge[:2])
        return list(dict.fromkeys((*names, *(name for name, _ in self.asked_as))))
