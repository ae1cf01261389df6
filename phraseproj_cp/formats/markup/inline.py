"""Inline markup, a fragment of XML to a line: `<e1>Ada</e1> wrote <b>this</b>`."""

import html
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.sax.saxutils import escape, quoteattr

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Raw, Source
from phraseproj_cp.core.sentence import Phrase, Span
from phraseproj_cp.formats import characters
from phraseproj_cp.formats.annotation import ANCHORS
from phraseproj_cp.formats.edges import character_spans
from phraseproj_cp.formats.markup import nesting
from phraseproj_cp.formats.placement import Placement
from phraseproj_cp.formats.reader import Reader, ReadOptions
from phraseproj_cp.formats.record import Record, Translation
from phraseproj_cp.formats.writer import Writer

_NAME = r"[A-Za-z_][A-Za-z0-9_.:-]{0,99}"
_ATTRIBUTE = re.compile(rf"""\s+({_NAME})(?:\s*=\s*(?:"([^"<]*)"|'([^'<]*)'|([^\s"'<>/]+)))?""")
_TAG = re.compile(
    rf"<(?P<closes>/?)(?P<name>{_NAME})(?P<attributes>(?:{_ATTRIBUTE.pattern})*+)\s*(?P<empty>/?)>"
    r"|<!\[CDATA\[(?P<plain>.{0,10000}?)\]\]>"
)
_USED = re.compile(rf"</{_NAME}>|<{_NAME}[^<>]{{0,500}}/>")
_ENTITY = re.compile(r"&#?\w{1,32};")
_NOT_XML = re.compile("[\0-\x08\x0a-\x1f\ufffe\uffff]")
_VOID = ("br", "hr", "img", "wbr", "input")  # HTML never closes these
_ANY = "span"  # with the attribute `label`, it stands for a label that is no name in XML


class _Tag(NamedTuple):
    start: int
    end: int
    name: str
    attributes: dict[str, str]


class _Empty(NamedTuple):
    """A tag with no words. It follows the word beside it, which is then a phrase."""

    tag: _Tag
    anchor: int | None
    follows: bool
    gap: str


class _Markup(NamedTuple):
    empty: list[_Empty]


def _decoded(text: str) -> str:
    """A bare `&` or `<`, as people type it, is text."""
    return _ENTITY.sub(lambda found: html.unescape(found[0]), text)


def _parsed(line: str) -> tuple[str, list[_Tag]]:
    """A line's text without its tags, and the tags over that text."""
    text, reached, tags, opened = "", 0, list[_Tag](), list[int]()
    for match in _TAG.finditer(line):
        text += _decoded(line[reached : match.start()]) + (match["plain"] or "")
        reached, name = match.end(), match["name"]
        if match["closes"]:
            if not opened or tags[opened[-1]].name.lower() != name.lower():
                wanted = f"<{tags[opened[-1]].name}> is still open" if opened else "none is open"
                raise InputError(f"</{name}> closes a tag, but {wanted}. Fix the tags")
            tags[opened[-1]] = tags[opened[-1]]._replace(end=len(text))
            opened.pop()
        elif name:
            pairs = _ATTRIBUTE.findall(match["attributes"])
            attributes = {key: _decoded("".join(value)) for key, *value in pairs}
            void = name.lower() in _VOID and f"</{name}>" not in line
            if not (match["empty"] or void):
                opened.append(len(tags))
            tags.append(_Tag(len(text), len(text), name, attributes))
    if opened:
        name = tags[opened[-1]].name
        raise InputError(f"<{name}> is not closed. End it with </{name}>, or write &lt; for '<'")
    return text + _decoded(line[reached:]), tags


def _opening(name: str, attributes: dict[str, Any], end: str = ">") -> str:
    plain = {
        key: value for key, value in attributes.items() if isinstance(value, str | int | float)
    }
    pairs = (
        f" {key}={quoteattr(_NOT_XML.sub(' ', str(value)))}"
        for key, value in plain.items()
        if re.fullmatch(_NAME, key)
    )
    return f"<{name}{''.join(pairs)}{end}"


class InlineReader(Reader):
    name = "inline"
    family = "inline"
    roles = ("annotated",)
    may_overlap = True

    @classmethod
    def claims(cls, source: Source, options: ReadOptions) -> bool:
        lines = [line for line in source.head.split("\n", 2000)[:2000] if line.strip()]
        used = sum(bool(_USED.search(line)) for line in lines)
        is_document = source.head.lstrip().startswith(("<?xml", "<!"))
        return not is_document and used > (len(lines) / 5 if options.may_be_text else 0)

    def records(self, source: Source) -> Iterator[Raw]:
        return source.lines()

    def parse(self, text: str) -> Record:
        plain, tags = _parsed(text)
        marked, details, empty_tags = [], [], []
        for start, end, name, attributes in tags:
            if plain[start:end].strip():
                label = attributes.pop("label") if name == _ANY and "label" in attributes else name
                marked.append(Phrase(start, end, label))
                details.append(attributes)
        words = [match.span() for match in re.finditer(r"\S+", plain)]
        for tag in tags:
            if not plain[tag.start : tag.end].strip():
                word, follows, gap = _word_beside(tag, words, plain)
                empty_tags.append(_Empty(tag, len(marked) if word else None, follows, gap))
                if word:
                    marked.append(Phrase(*word, "", layer=ANCHORS))
        record = characters.from_text(plain, marked, self.options)
        return record.with_annotation(details=details)._replace(original=_Markup(empty_tags))

    def relabelled(self, record: Record) -> Record:
        """The anchors come after the spans, so they move up by as many as are dropped."""
        renamed = super().relabelled(record)
        gone = len(record.phrases) - len(renamed.phrases)
        empty_tags = [
            empty if empty.anchor is None else empty._replace(anchor=empty.anchor - gone)
            for empty in record.original.empty
        ]
        return renamed._replace(original=_Markup(empty_tags))

    def fields(self, record: Record, translation: Translation, notes: set[str]) -> dict[str, Any]:
        if record.original.empty:
            notes.add("only inline markup holds tags with no words: removed")
        return {}


class InlineWriter(Writer):
    name = "inline"
    family = "inline"
    holds = ("labels", "overlaps", "details")

    def render(self, record: Record, placement: Placement) -> str:
        if placement.fields:
            placement.notes.add("inline markup holds nothing but the text and its spans")
        text, places = _NOT_XML.sub(" ", placement.text), character_spans(record, placement)
        shown = [None if p.layer == ANCHORS else at for p, at in zip(record.phrases, places)]
        signs: list[tuple[int, float, str]] = []
        for at, k, opens in nesting.signs(shown, "inline markup"):
            name, attributes = (
                record.phrases[k].label,
                record.annotation.details[k] if k < len(record.annotation.details) else {},
            )
            if not re.fullmatch(_NAME, name) or (
                ":" in name and not isinstance(record.original, _Markup)
            ):
                name, attributes = _ANY, {"label": name} | attributes
            signs.append((at, opens, _opening(name, attributes) if opens else f"</{name}>"))
        for empty in record.original.empty if isinstance(record.original, _Markup) else ():
            tag = _opening(empty.tag.name, empty.tag.attributes, "/>")
            at = _place_of(empty, places, text, len(record.words.written))
            signs.append((at, 0.5, empty.gap + tag if empty.follows else tag + empty.gap))
        parts, reached = list[str](), 0
        for at, _, sign in sorted(signs, key=lambda sign: sign[:2]):
            parts += escape(text[reached:at]), sign
            reached = at
        return "".join([*parts, escape(text[reached:]), "\n"])


def _word_beside(tag: _Tag, words: list[Span], text: str) -> tuple[Span | None, bool, str]:
    """The word that an empty tag clings to, whether the tag follows it, and the gap between them.

    A tag at either end of the text needs no word, as it stays there.
    """
    before = [(start, min(end, tag.start)) for start, end in words if start < tag.start]
    after = [(max(start, tag.end), end) for start, end in words if end > tag.end]
    if not before:
        return None, False, text[tag.end : after[0][0]] if after else ""
    _, previous_end = before[-1]
    if not after:
        return None, True, text[previous_end : tag.start]
    next_start, _ = after[0]
    if next_start == tag.end and previous_end != tag.start and text[tag.end].isalnum():
        return after[0], False, ""
    return before[-1], True, text[previous_end : tag.start]


def _place_of(empty: _Empty, places: list[Span | None], text: str, size: int) -> int:
    """Where an empty tag goes. If its word has no span, as far into the text as it was."""
    if empty.anchor is None:
        return len(text) if empty.follows else 0
    if place := places[empty.anchor]:
        start, end = place
        return end if empty.follows else start
    edges = [0, *(found.end() for found in re.finditer(r"\S+", text))]
    return min(edges, key=lambda edge: abs(edge - len(text) * empty.tag.start / size))
