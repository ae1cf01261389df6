"""AMR in: JAMR, ISI, amrlib or unaligned. AMR out: always JAMR."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat

from phraseproj_cp.errors import InputError
from phraseproj_cp.formats import amr_graph, amr_phrases, amr_rules
from phraseproj_cp.formats.amr_block import GRAPH_START, Block, split_block
from phraseproj_cp.formats.base import Annotated, Format, Projected
from phraseproj_cp.formats.source import Record, Source, require_utf8
from phraseproj_cp.limits import MAX_TOKENS, refuse_past
from phraseproj_cp.problem import Span
from phraseproj_cp.sentence import COREFERENCE, Phrase
from phraseproj_cp.tokenizers import on_spaces, tokenizer

_ALIGNED = re.compile(r"::alignments|^# ::node\s.*\s[0-9]+-[0-9]+\s*$|~e\.[0-9]", re.MULTILINE)
_SENTENCE_AND_STRAY_LINE = re.compile(r"# ::(?:snt|tok) .*\n(?:#.*\n)*+[^#]")
_LINE_BREAK = re.compile("[\t\n\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029]")
_NO_DATE = "1970-01-01T00:00:00.000"


@dataclass(frozen=True)
class Jamr(Format):
    name = "jamr"

    translation_key: str | None = None
    by_rules: bool = False

    @staticmethod
    def is_aligned(head: str) -> bool:
        return bool(_ALIGNED.search(head))

    def records(self, source: Source) -> Iterator[Record]:
        """A header is no sentence. A sentence with a mangled graph is one, and will be refused."""
        for record in source.blocks():
            text = record[1]
            if (
                text.rfind("\n(") > 0
                or GRAPH_START.search(text)
                or _SENTENCE_AND_STRAY_LINE.search(text.rstrip())
            ):
                yield record

    def parse(self, text: str) -> Annotated:
        block = split_block(text)
        try:
            amr_graph.require_one_tree(block.graph)
        except InputError as error:
            raise InputError(error.message, line=block.graph_line) from None
        tokens = self._tokens(block)
        try:
            phrases = self._phrases(block, tokens)
        except InputError as error:
            raise InputError(error.message, line=block.alignments_line + error.line) from None
        if "~" in block.graph:
            block.graph = amr_graph.without_markers(block.graph)
        translation = block.value(self.translation_key) if self.translation_key else None
        return Annotated(tokens, phrases, block.value("id"), None, translation, None, block)

    def line_of_phrases(self, annotated: Annotated) -> int:
        return annotated.rest.alignments_line

    def _tokens(self, block: Block) -> list[str]:
        own = block.own
        if "tok" in own:
            return on_spaces(own["tok"])
        if "tokens" in own:
            try:
                tokens = json.loads(own["tokens"])
            except (ValueError, RecursionError):
                tokens = None
            if not isinstance(tokens, list) or not all(isinstance(t, str) for t in tokens):
                raise InputError(
                    "'::tokens' is not a JSON list of strings. Fix it, or give '::tok'"
                )
            require_utf8("".join(tokens))
            return tokens
        if "snt" in own and self.by_rules:
            return tokenizer("en")(own["snt"])
        raise InputError("this graph has no '# ::tok' line. Add the tokens that it is aligned to")

    def _phrases(self, block: Block, tokens: Sequence[str]) -> list[Phrase]:
        if self.by_rules:
            refuse_past(len(tokens), MAX_TOKENS, "tokens")
            return amr_rules.align(_nodes(block), tokens)
        if "alignments" in block.own:
            items = block.own["alignments"].partition("::")[0]
            if "|" not in items and amr_phrases.is_isi(items):
                return amr_phrases.from_isi_items(items, _nodes(block))
            if items.strip() or not amr_graph.has_markers(block.graph):
                return _in_graph(amr_phrases.from_items(items), block)
        if amr_graph.has_markers(block.graph):
            return amr_phrases.from_markers(_nodes(block))
        if phrases := amr_phrases.from_node_lines(block.nodes):
            return _in_graph(_with_jamr_addresses(phrases, block), block)
        raise InputError(
            "this graph has no '# ::alignments' line. Add one, or have every graph aligned here "
            "with --annotated-format unaligned-amr"
        )

    def render(self, annotated: Annotated, projected: Projected) -> str:
        block: Block = annotated.rest
        name = "" if projected.id is None else f"# ::id {projected.id}\n"
        snt, tok = _sentence(projected)
        own = [f"# ::annotated-{k} {v}\n" for k, v in block.own.items() if k != "alignments"]
        items, node_spans = _alignments(annotated.phrases, projected.spans)
        date = block.own.get("alignments", "").partition("::date ")[2] or _NO_DATE
        cells = block.nodes.copy()
        cells[2::3] = map(node_spans.get, cells[::3], repeat(""))
        nodes = ("# ::node\t%s\t%s\t%s\n" * (len(cells) // 3)) % tuple(cells)
        return (
            f"{name}{block.other}# ::snt {snt}\n# ::tok {tok}\n{''.join(own)}"
            f"# ::alignments {items} ::annotator phraseproj-cp ::date {date}\n"
            f"{nodes}{block.edges}{block.graph}\n\n"
        )

    def describe(self, annotated: Annotated) -> list[str]:
        block: Block = annotated.rest
        concepts = dict(zip(block.nodes[::3], block.nodes[1::3])) or {
            node.address: node.concept for node in _nodes(block) if node.kind != "mention"
        }
        return [
            p.label + " + ".join(concepts.get(n, n) for n in p.nodes) for p in annotated.phrases
        ]

    def marks(self, annotated: Annotated) -> list[tuple[int, int, str]]:
        return [(p.start, p.end, n) for p in annotated.phrases if not p.label for n in p.nodes]


def _nodes(block: Block) -> list[amr_graph.Node]:
    try:
        return amr_graph.nodes(block.graph)
    except InputError as error:
        line = block.graph_line + error.line - block.alignments_line
        raise InputError(error.message, line=line) from None


def _in_graph(phrases: list[Phrase], block: Block) -> list[Phrase]:
    """Check the addresses; against `::node` lines if they list them all, as parsing is slow."""
    unknown = {node for phrase in phrases for node in phrase.nodes}.difference(block.nodes[::3])
    if unknown and (unknown := unknown.difference(node.address for node in _nodes(block))):
        raise InputError(
            f"the graph has no node {min(unknown)}. Check that the alignments belong to it; "
            "the root is 0, and a variable's second mention does not count as a child"
        )
    return phrases


def _with_jamr_addresses(phrases: list[Phrase], block: Block) -> list[Phrase]:
    """Some parsers name a node in its `::node` line by its variable, not by its address."""
    names = block.nodes[::3]
    if names[0] == "0" and all(name[:2] == "0." for name in names[1:]):
        return phrases
    addresses = {node.variable: node.address for node in _nodes(block) if node.kind == "concept"}
    block.nodes[::3] = [addresses.get(name, name) for name in names]
    block.edges = ""
    return amr_phrases.from_node_lines(block.nodes)


def _sentence(projected: Projected) -> tuple[str, str]:
    """The values of `::snt` and `::tok`."""
    tokens, text = projected.tokens, projected.text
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
    for (_, _, label, nodes), span in zip(phrases, spans):
        if span:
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
    if "+" not in item:
        return item
    where, _, nodes = item.partition("|")
    return f"{where}|{'+'.join(sorted(dict.fromkeys(nodes.split('+')), key=len))}"
