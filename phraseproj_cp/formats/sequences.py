"""A folder of `seq.in`, `seq.out` and `label`: words, tags and intents, a sentence to a line."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any, Self

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Raw, Source, require_utf8
from phraseproj_cp.formats import tags
from phraseproj_cp.formats.annotation import Annotation
from phraseproj_cp.formats.jsonl import values
from phraseproj_cp.formats.placement import Placement
from phraseproj_cp.formats.reader import Reader, ReadOptions
from phraseproj_cp.formats.record import Record, Translation
from phraseproj_cp.formats.words import Words
from phraseproj_cp.formats.writer import Writer

_WORDS, _TAGS, _INTENTS = "seq.in", "seq.out", "label"


@dataclass(frozen=True)
class SequencesReader(Reader):
    name = "seq"
    family = "seq"
    is_text = False

    scheme: str = "IOB2"

    @classmethod
    def claims(cls, source: Source, options: ReadOptions) -> bool:
        return source.is_folder and Path(source.path, _WORDS).is_file()

    @classmethod
    def for_file(cls, source: Source, options: ReadOptions) -> Self:
        reader = cls(options)
        tag_lists = [json.loads(text).get(_TAGS, "").split() for _, text in reader.records(source)]
        return replace(reader, scheme=tags.scheme_of(tag_lists))

    @property
    def tag_kind(self) -> str:
        return "tag"

    def records(self, source: Source) -> Iterator[Raw]:
        """Each sentence as a JSON object of its line in each file."""
        has_intents = Path(source.path, _INTENTS).exists()
        names = [_WORDS, _TAGS, _INTENTS][: 1 if self.options.tokens_only else 2 + has_intents]
        paths = [str(Path(source.path, name)) for name in names]
        with ExitStack() as stack:
            files = [_lines(stack.enter_context(Source(path))) for path in paths]
            for number, lines in enumerate(zip_longest(*files, fillvalue=""), 1):
                if all(lines):
                    yield number, json.dumps(dict(zip(names, lines)))
                elif any(lines):
                    raise InputError(
                        "this line is empty or missing, and in the folder's other files it is not. "
                        "They are paired by line, so fill it, or remove the line from each",
                        paths[lines.index("")],
                        number,
                    )

    def parse(self, text: str) -> Record:
        lines = json.loads(text)
        tokens = lines[_WORDS].split()
        if self.options.tokens_only:
            return Record(Words(tokens))
        tag_list = lines[_TAGS].split()
        if len(tag_list) != len(tokens):
            raise InputError(
                f"on this line, {_WORDS} has {len(tokens)} words and {_TAGS} has {len(tag_list)} "
                "tags. Give one each"
            )
        facts = {"intent": lines[_INTENTS].strip()} if _INTENTS in lines else {}
        return Record(Words(tokens), Annotation(tags.decode(tag_list, self.scheme)), original=facts)

    def fields(self, record: Record, translation: Translation, notes: set[str]) -> dict[str, Any]:
        return dict(record.original)


class SequencesWriter(Writer):
    name = "seq"
    family = "seq"
    extension = ""
    packs = "folder"

    def render(self, record: Record, placement: Placement) -> str:
        tokens = ["_".join(token.split()) or "_" for token in placement.tokens] or ["_"]
        tags.require_known(record.phrases, ("",))
        marks = tags.marks(record.phrases, placement.spans, "")
        scheme = self.schema.scheme if isinstance(self.schema, SequencesReader) else "IOB2"
        tag_list = [
            "_".join(tag.split())
            for tag in tags.encode(marks, len(tokens), scheme, placement.notes)
        ]
        facts = dict((record.original or {}) if placement.fields is None else placement.fields)
        lines = {_WORDS: " ".join(tokens), _TAGS: " ".join(tag_list)}
        if "intent" in facts:
            lines[_INTENTS] = " ".join(str(facts.pop("intent")).split())
        placement.notes.update(f'seq holds no field "{key}": removed' for key in facts)
        return values.dump(lines)

    def pack(self, lines: str, path: str) -> None:
        sentences = list(values.objects_in(lines))
        Path(path).mkdir()
        has_intents = any(_INTENTS in sentence for sentence in sentences)
        for name in [_WORDS, _TAGS, _INTENTS][: 2 + has_intents]:
            text = "".join(f"{sentence.get(name) or '_'}\n" for sentence in sentences)
            Path(path, name).write_bytes(text.encode())


def _lines(source: Source) -> Iterator[str]:
    for number, line in source.lines():
        try:
            require_utf8(line)
        except InputError as error:
            raise error.at(source.path, number) from None
        yield line.strip()
