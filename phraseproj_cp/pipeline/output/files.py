"""The files that a run writes, whatever they hold."""

from collections.abc import Sequence
from dataclasses import dataclass

from phraseproj_cp.core.files.compression import compress
from phraseproj_cp.core.files.destination import Destination, require_writable

Texts = Sequence[str]  # of one sentence, for each file


@dataclass(frozen=True)
class OutputFiles:
    """Files of plain lines."""

    paths: Sequence[str]

    def require_writable(self, more: Sequence[str], inputs: Sequence[str]) -> None:
        require_writable([*self.paths, *more], inputs)

    def open(self, number: int) -> Destination:
        """Open the file with this index among `paths`."""
        return Destination(self.paths[number])

    def contents(self, rows: Sequence[Texts], is_first: bool = False) -> list[bytes]:
        """The bytes of some sentences, for each file."""
        return [
            compress("".join(texts).encode(), path) for path, texts in zip(self.paths, zip(*rows))
        ]
