"""CoNLL: a token to a line, and blank lines between sentences."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

from phraseproj_cp.errors import InputError
from phraseproj_cp.formats import tags
from phraseproj_cp.formats.base import Annotated, Format, Options, Projected
from phraseproj_cp.formats.conll_columns import DOCSTART, Columns, cells, find_columns
from phraseproj_cp.formats.source import Record, Source
from phraseproj_cp.limits import MAX_RECORD_CHARS

_ID = re.compile(r"#\s*(?:sent_)?id\s*[=: ]\s*(\S.*?)\s*", re.IGNORECASE)
_TEXT = re.compile(r"#\s*text\s*[=:]", re.IGNORECASE)
_OUTDATED = re.compile(r"#\s*(slots|tokens|spans|entities|global\.columns)\s*[=:]", re.IGNORECASE)
_MULTIWORD = re.compile(r"[0-9]+[-.][0-9]+")  # CoNLL-U rows that are no token of their own
_ONE_CELL = str.maketrans("\t\n\r", "   ")


class _Lead(NamedTuple):
    documents: int
    comments: list[str]


@dataclass(frozen=True)
class Conll(Format):
    name = "conll"

    columns: Columns = Columns("", 2, 0, 1)  # noqa: RUF009 (a tuple, so it is immutable)
    scheme: str = "IOB2"
    tokens_only: bool = False

    @classmethod
    def for_file(cls, source: Source, options: Options) -> Self:
        try:
            columns = find_columns(source.head, options)
        except InputError as error:
            raise error.at(source.path, 1) from None
        rows = [cells(line[:1000], columns.separator) for line in source.head.split("\n")]
        column = columns.tag or 0
        scheme = tags.scheme_of([[row[column] if len(row) > column else "O" for row in rows]])
        return cls(columns, scheme, options.tokens_only)

    def records(self, source: Source) -> Iterator[Record]:
        """A block without tokens, such as -DOCSTART-, leads the next sentence."""
        lead_line, lead = 0, ""
        first = True
        for line, text in source.blocks(" \t" + self.columns.separator):
            top = text.partition("\n")[0]
            if line == 1 and self.columns.is_title(text[:1000]):
                continue
            if first and self.columns.is_header(top):
                line, text = line + 1, text[len(top) + 1 :]
            first = False
            if lead and len(lead) < MAX_RECORD_CHARS // 100:
                line, text = lead_line, lead + "\n" * (line - lead_line - lead.count("\n")) + text
            if text[:1] in "#-" and not any(map(self._is_row, text.split("\n"))):
                lead_line, lead = line, text
            else:
                lead = ""
                yield line, text

    def _is_row(self, line: str) -> bool:
        return bool(line.strip(" \t" + self.columns.separator)) and not (
            line.startswith(DOCSTART) or self.columns.is_comment(line)
        )

    def parse(self, text: str) -> Annotated:
        separator, width, token_column, tag_column = self.columns
        tag_column = None if self.tokens_only else tag_column
        tokens, row_tags, comments = [], [], []
        documents = 0
        for number, line in enumerate(text.split("\n")):
            if not self._is_row(line):
                documents += line.startswith(DOCSTART)
                comments += [line.rstrip()] if line.startswith("#") else []
                continue
            row = cells(line, separator)
            if token_column and _MULTIWORD.fullmatch(row[0]):
                continue
            if len(row) <= max(token_column, tag_column or 0) or not (
                tag_column is None or tags.TAG.fullmatch(row[tag_column])
            ):
                wanted = f"a token in column {token_column + 1}"
                if tag_column is not None:
                    wanted += f" and a tag such as O or B-PER in column {tag_column + 1}"
                raise InputError(
                    f"'{line[:60]}' is not a row of {width} columns with {wanted}. "
                    "Fix it, or start it with '# ' if it is a title",
                    line=number,
                )
            tokens.append(row[token_column])
            row_tags.append("O" if tag_column is None else row[tag_column])
        name = next((found[1] for found in map(_ID.fullmatch, comments) if found), None)
        return Annotated(tokens, tags.decode(row_tags), name, rest=_Lead(documents, comments))

    def render_left_out(self, annotated: Annotated) -> str:
        return f"{DOCSTART}\tO\n\n" * _lead(annotated).documents

    def render(self, annotated: Annotated, projected: Projected) -> str:
        lines = [] if projected.id is None else [f"# id = {projected.id}".translate(_ONE_CELL)]
        for comment in _lead(annotated).comments:
            if _TEXT.match(comment):
                text = " ".join(projected.tokens) if projected.text is None else projected.text
                lines.append(f"# text = {text.strip().translate(_ONE_CELL)}")
            elif not _OUTDATED.match(comment):
                lines.append(comment)
        # An empty sentence is one empty token, which keeps the files in step.
        tokens = projected.tokens or [""]
        row_tags = tags.encode(annotated.phrases, projected.spans, len(tokens), self.scheme)
        lines += [
            f"{token.translate(_ONE_CELL)}\t{tag.translate(_ONE_CELL)}"
            for token, tag in zip(tokens, row_tags)
        ]
        return self.render_left_out(annotated) + "\n".join(lines) + "\n\n"


def _lead(annotated: Annotated) -> _Lead:
    return annotated.rest if isinstance(annotated.rest, _Lead) else _Lead(0, [])
