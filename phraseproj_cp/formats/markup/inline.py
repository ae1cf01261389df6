"""Inline markup, a fragment of XML to a line: `<e1>Ada</e1> wrote <b>this</b>`."""

import html
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.sax.saxutils import escape, quoteattr

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.sentence import Phrase, Span
from phraseproj_cp.formats import characters
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.files.source import Raw, Source
from phraseproj_cp.formats.markup import nesting
from phraseproj_cp.formats.record import ANCHORS, Placement, Record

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
    text, reached, tags, opened = "", 0, list[_Tag](), list[int]()
    for found in _TAG.finditer(line):
        text += _decoded(line[reached : found.start()]) + (found["plain"] or "")
        reached, name = found.end(), found["name"]
        if found["closes"]:
            if not opened or tags[opened[-1]].name.lower() != name.lower():
                wanted = f"<{tags[opened[-1]].name}> is still open" if opened else "none is open"
                raise InputError(f"</{name}> closes a tag, but {wanted}. Fix the tags")
            tags[opened[-1]] = tags[opened[-1]]._replace(end=len(text))
            opened.pop()
        elif name:
            pairs = _ATTRIBUTE.findall(found["attributes"])
            attributes = {key: _decoded("".join(value)) for key, *value in pairs}
            void = name.lower() in _VOID and f"</{name}>" not in line
            opened += [len(tags)] * (not (found["empty"] or void))
            tags.append(_Tag(len(text), len(text), name, attributes))
    if opened:
        name = tags[opened[-1]].name
        raise InputError(f"<{name}> is not closed. End it with </{name}>, or write &lt; for '<'")
    return text + _decoded(line[reached:]), tags


def _opening(name: str, attributes: dict[str, Any], end: str = ">") -> str:
    plain = {k: v for k, v in attributes.items() if isinstance(v, str | int | float)}
    pairs = (
        f" {k}={quoteattr(_NOT_XML.sub(' ', str(v)))}"
        for k, v in plain.items()
        if re.fullmatch(_NAME, k)
    )
    return f"<{name}{''.join(pairs)}{end}"


class Inline(Format):
    name = "inline"
    roles = ("annotated", "output")
    holds = ("labels", "overlaps", "details")

    @classmethod
    def claims(cls, source: Source, options: Options) -> bool:
        lines = [line for line in source.head.split("\n", 2000)[:2000] if line.strip()]
        used = sum(bool(_USED.search(line)) for line in lines)
        is_document = source.head.lstrip().startswith(("<?xml", "<!"))
        return not is_document and used > (len(lines) / 5 if options.may_be_text else 0)

    def records(self, source: Source) -> Iterator[Raw]:
        return source.lines()

    def parse(self, text: str) -> Record:
        plain, tags = _parsed(text)
        marked, details, empty = [], [], []
        for start, end, name, attributes in (tag for tag in tags if plain[tag[0] : tag[1]].strip()):
            label = attributes.pop("label") if name == _ANY and "label" in attributes else name
            marked.append(Phrase(start, end, label))
            details.append(attributes)
        words = [found.span() for found in re.finditer(r"\S+", plain)]
        for tag in (tag for tag in tags if not plain[tag.start : tag.end].strip()):
            before = [(a, min(b, tag.start)) for a, b in words if a < tag.start]
            after = [(max(a, tag.end), b) for a, b in words if b > tag.end]
            follows = bool(before) and (
                not after
                or after[0][0] > tag.end
                or before[-1][1] == tag.start
                or not plain[tag.end].isalnum()
            )
            gap = (
                plain[before[-1][1] : tag.start]
                if follows
                else plain[tag.end : (after or [(0, 0)])[0][0]]
            )
            empty.append(_Empty(tag, len(marked) if before and after else None, follows, gap))
            if before and after:
                marked.append(Phrase(*(before[-1] if follows else after[0]), "", layer=ANCHORS))
        record = characters.from_text(plain, marked, self.options)
        record.details, record.rest = details, _Markup(empty)
        return record

    def fields(self, record: Record, translation: Record) -> dict[str, Any]:
        if record.rest.empty:
            record.notes.add("only inline markup holds tags with no words: removed")
        return {}

    def render(self, record: Record, placement: Placement) -> str:
        if placement.fields:
            record.notes.add("inline markup holds nothing but the text and its spans")
        if record.partial:
            record.notes.add("inline markup cannot mark annotation as missing, so it looks like O")
        text, places = _NOT_XML.sub(" ", placement.text), characters.of_spans(record, placement)
        shown = [None if p.layer == ANCHORS else at for p, at in zip(record.phrases, places)]
        signs: list[tuple[int, float, str]] = []
        for at, k, opens in nesting.signs(shown, "inline markup"):
            name, more = (
                record.phrases[k].label,
                record.details[k] if k < len(record.details) else {},
            )
            if not re.fullmatch(_NAME, name) or (
                ":" in name and not isinstance(record.rest, _Markup)
            ):
                name, more = _ANY, {"label": name} | more
            signs.append((at, opens, _opening(name, more) if opens else f"</{name}>"))
        for own in record.rest.empty if isinstance(record.rest, _Markup) else ():
            tag = _opening(own.tag.name, own.tag.attributes, "/>")
            at = _place_of(own, places, text, len(record.written))
            signs.append((at, 0.5, own.gap + tag if own.follows else tag + own.gap))
        parts, reached = list[str](), 0
        for at, _, sign in sorted(signs, key=lambda sign: sign[:2]):
            parts += escape(text[reached:at]), sign
            reached = at
        return "".join([*parts, escape(text[reached:]), "\n"])


def _place_of(empty: _Empty, places: list[Span | None], text: str, size: int) -> int:
    """If its word has no span, it goes as far into the text as it was. It is never lost."""
    if empty.anchor is None:
        return len(text) * empty.follows
    if place := places[empty.anchor]:
        return place[empty.follows]
    edges = [0, *(found.end() for found in re.finditer(r"\S+", text))]
    return min(edges, key=lambda edge: abs(edge - len(text) * empty.tag.start / size))
