"""A sentence to a line."""

from collections.abc import Iterator

from phraseproj_cp.formats.base import Annotated, Format, Projected
from phraseproj_cp.formats.source import Record, Source, require_utf8
from phraseproj_cp.tokenizers import on_spaces


class Text(Format):
    name = "text"

    def records(self, source: Source) -> Iterator[Record]:
        return source.lines()

    def parse(self, text: str) -> Annotated:
        return Annotated(on_spaces(text), (), None, text)

    def translation(self, text: str) -> str:
        require_utf8(text)
        return text

    def render(self, annotated: Annotated, projected: Projected) -> str:
        return " ".join(projected.tokens) + "\n"
