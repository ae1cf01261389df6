"""Translators that give a list of lines for a list of texts, with nothing to tie the two."""

from abc import abstractmethod
from collections.abc import Sequence

from phraseproj_cp.translation.translators.base import Direction, Fault, Reply, Request, Translator


class LineTranslator(Translator):
    varies = False
    keeps_count = False

    @abstractmethod
    def lines_for(self, texts: list[str], direction: Direction) -> Sequence[str]:
        """What it answers: a line for each text, if all goes well."""

    def translate(
        self, requests: Sequence[Request], direction: Direction, count: int, failures: int
    ) -> list[Reply]:
        """With a line missing, empty or too many, none can be trusted. Then try each half alone."""
        lines = self.lines_for([request.text for request in requests], direction)
        if len(lines) == len(requests) and all(line.strip() for line in lines):
            return [[line] for line in lines]
        if len(requests) == 1:
            return [Fault("empty" if len(lines) == 1 else "of the wrong number of lines")]
        middle = len(requests) // 2
        return [
            *self.translate(requests[:middle], direction, count, failures),
            *self.translate(requests[middle:], direction, count, failures),
        ]
