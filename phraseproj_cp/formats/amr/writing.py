"""The JAMR block of a translation."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import repeat

from phraseproj_cp.core.sentence import COREFERENCE, Phrase, Span
from phraseproj_cp.formats.amr import graph, ibm
from phraseproj_cp.formats.amr.block import AmrBlock
from phraseproj_cp.formats.placement import Placement

_LINE_BREAK = re.compile("[\t\n\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029]")
_SPACE = re.compile(r"\s")
_NO_DATE = "1970-01-01T00:00:00.000"


ALIGNED_HERE = "# ::aligner phraseproj-cp\n"  # such markers are complete, and are not regrouped


_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_PRIVATE, _PRIVATE_SIZE = 0xE000, 6400  # Unicode's area for private use


def for_jamr(placement: Placement) -> Placement:
    """JAMR matches tokens to the text by UTF-16 units, and fails on a character that has two."""
    if not _ASTRAL.search(placement.text):
        return placement
    placement.notes.add(
        "JAMR cannot read characters above U+FFFF, so each has a stand-in for private use"
    )
    shorter = partial(_ASTRAL.sub, lambda found: chr(_PRIVATE + ord(found[0]) % _PRIVATE_SIZE))
    tokens, text = [*map(shorter, placement.tokens)], shorter(placement.text)
    return placement.with_words(tokens=tokens, text=text)


def _heading(block: AmrBlock, placement: Placement) -> str:
    """The metadata above the alignments. The annotated sentence stays, under keys of its own."""
    name = "" if placement.id is None else f"# ::id {placement.id}\n"
    snt, tok = sentence_lines(placement)
    annotated_lines = [
        f"# ::annotated-{key} {value}\n"
        for key, value in block.of_sentence.items()
        if key != "alignments"
    ]
    other = block.other.replace(ALIGNED_HERE, "")
    return f"{name}{other}# ::snt {snt}\n# ::tok {tok}\n{''.join(annotated_lines)}"


def write_marked_block(block: AmrBlock, phrases: Sequence[Phrase], placement: Placement) -> str:
    """The block with ISI's markers. A coreference is marked on a mention of its variable."""
    spans: dict[tuple[bool, str], list[Span]] = {}
    for phrase, span in zip(phrases, placement.spans):
        for node in phrase.nodes if span else ():
            spans.setdefault((phrase.label == COREFERENCE, node), []).append(span or (0, 0))
    parts, reached = list[str](), 0
    for place in graph.places(block.graph):
        if node_spans := spans.get((place.kind == "mention", place.address)):
            parts += (
                block.graph[reached : place.end],
                "~e.",
                ",".join(map(str, range(*node_spans.pop(0)))),
            )
            reached = place.end
    if any(span and span[1] - span[0] > 1 for span in placement.spans):
        placement.notes.add("IBM's parser misreads a marker of several tokens. For it, write ibm")
    if any(spans.values()):
        placement.notes.add(
            "markers cannot hold a second span of a node that is not mentioned again"
        )
    return f"{_heading(block, placement)}{ALIGNED_HERE}{''.join(parts)}{block.graph[reached:]}\n\n"


def write_ibm_block(block: AmrBlock, phrases: Sequence[Phrase], placement: Placement) -> str:
    """IBM's reader cuts the tokens at any white space."""
    placement = placement.with_words(tokens=[_SPACE.sub("_", token) for token in placement.tokens])
    items = ibm.alignment_items(graph.nodes(block.graph), phrases, placement.spans, placement.notes)
    return f"{_heading(block, placement)}{ALIGNED_HERE}# ::alignments {items}\n{block.graph}\n\n"


def write_block(block: AmrBlock, phrases: Sequence[Phrase], placement: Placement) -> str:
    """The block with JAMR's `::alignments` and `::node` lines."""
    items, node_spans = _alignments(phrases, placement.spans)
    date = block.of_sentence.get("alignments", "").partition("::date ")[2] or _NO_DATE
    cells = block.nodes.copy()
    cells[2::3] = map(node_spans.get, cells[::3], repeat(""))
    node_lines = ("# ::node\t%s\t%s\t%s\n" * (len(cells) // 3)) % tuple(cells)
    return (
        f"{_heading(block, placement)}"
        f"# ::alignments {items} ::annotator phraseproj-cp ::date {date}\n"
        f"{node_lines}{block.edges}{block.graph}\n\n"
    )


def sentence_lines(placement: Placement) -> tuple[str, str]:
    """The values of `::snt` and `::tok`."""
    tokens, text = placement.tokens, placement.words.text
    tok = " ".join(tokens)
    if tok.count(" ") >= len(tokens) or "" in tokens or not tok.isprintable():
        tok = " ".join(_LINE_BREAK.sub("_", token).replace(" ", "_") or "_" for token in tokens)
    elif text == tok:
        text = None
    tok = _escape(tok)
    return tok if text is None else _escape(_LINE_BREAK.sub(" ", text).strip(" ")), tok


def _alignments(
    phrases: Sequence[Phrase], spans: Sequence[Span | None]
) -> tuple[str, dict[str, str]]:
    """The items, and each aligned node's span. Merged phrases share a span, and so an item."""
    items: dict[str, str] = {}
    node_spans = {}
    merged = False
    for phrase, span in zip(phrases, spans):
        label, nodes = phrase.label, phrase.nodes
        if span and nodes:
            where = _written(span)
            if where in items:
                items[where] += "+" + "+".join(nodes)
                merged = True
            else:
                items[where] = f"{label}{where}|{'+'.join(nodes)}"
            if label != COREFERENCE:
                for node in nodes:
                    node_spans[node] = where
    return " ".join(map(_top_first, items.values()) if merged else items.values()), node_spans


@lru_cache(maxsize=1 << 12)
def _written(span: Span) -> str:
    return f"{span[0]}-{span[1]}"


def _escape(text: str) -> str:
    """JAMR's metadata reader removes `#` and splits at `::`, so both become full-width."""
    return text.replace("#", "＃").replace("::", "：：")


def _top_first(item: str) -> str:
    """An item whose nodes are in JAMR's order, the highest first."""
    if "+" not in item:
        return item
    where, _, nodes = item.partition("|")
    return f"{where}|{'+'.join(sorted(dict.fromkeys(nodes.split('+')), key=len))}"
