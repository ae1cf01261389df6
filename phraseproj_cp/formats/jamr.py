"""AMR in: JAMR, ISI, amrlib or unaligned. AMR out: always JAMR."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from phraseproj_cp.errors import InputError
from phraseproj_cp.formats import amr_graph, amr_phrases, amr_rules
from phraseproj_cp.formats.amr_block import GRAPH_START, Block, split_block
from phraseproj_cp.formats.base import Annotated, Format, Projected
from phraseproj_cp.formats.source import Record, Source, require_utf8
from phraseproj_cp.limits import MAX_TOKENS, refuse_past
from phraseproj_cp.problem import Span
from phraseproj_cp.sentence import COREFERENCE, Phrase, validate_annotation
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
        line = block.graph_line
        try:
            amr_graph.require_one_tree(block.graph)
            line = 0
            tokens = self._tokens(block)
            line = block.alignments_line
            phrases = self._phrases(block, tokens)
            validate_annotation(tokens, phrases)
        except InputError as error:
            raise InputError(error.message, line=line + error.line) from None
        if "~" in block.graph:
            block.graph = amr_graph.without_markers(block.graph)
        translation = block.value(self.translation_key) if self.translation_key else None
        return Annotated(tokens, phrases, block.value("id"), None, translation, None, block)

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
            if amr_phrases.is_isi(items):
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
        tok = " ".join(projected.tokens)
        if (
            tok.count(" ") >= len(projected.tokens)
            or "" in projected.tokens
            or _LINE_BREAK.search(tok)
        ):
            tok = " ".join(
                _LINE_BREAK.sub("_", t).replace(" ", "_") or "_" for t in projected.tokens
            )
        snt = tok if projected.text is None else _LINE_BREAK.sub(" ", projected.text).strip(" ")
        lines = [] if projected.id is None else [f"# ::id {projected.id}"]
        lines += block.other
        lines += (f"# ::snt {_escape(snt)}", f"# ::tok {_escape(tok)}")
        lines += [f"# ::annotated-{k} {v}" for k, v in block.own.items() if k != "alignments"]

        items: dict[Span, str] = {}  # merged phrases share a span, and so an item
        node_spans = {}
        for (_, _, label, nodes), span in zip(annotated.phrases, projected.spans):
            if span:
                where = f"{span[0]}-{span[1]}"
                joined = "+".join(nodes)
                items[span] = (
                    f"{items[span]}+{joined}" if span in items else f"{label}{where}|{joined}"
                )
                if label != COREFERENCE:
                    for node in nodes:
                        node_spans[node] = where
        if len(items) + projected.spans.count(None) < len(projected.spans):
            items = {span: _top_first(item) for span, item in items.items()}
        date = block.own.get("alignments", "").partition("::date ")[2] or _NO_DATE
        lines.append(
            f"# ::alignments {' '.join(items.values())} ::annotator phraseproj-cp ::date {date}"
        )
        lines += [
            f"# ::node\t{at}\t{concept}\t{node_spans.get(at, '')}" for at, concept, _ in block.nodes
        ]
        lines += (block.edges + block.graph, "\n")
        return "\n".join(lines)

    def describe(self, annotated: Annotated) -> list[str]:
        block: Block = annotated.rest
        concepts = {address: concept for address, concept, _ in block.nodes} or {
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
    aligned = {node for phrase in phrases for node in phrase.nodes}
    if aligned.issubset([node[0] for node in block.nodes]):
        return phrases
    if unknown := aligned.difference(node.address for node in _nodes(block)):
        raise InputError(
            f"the graph has no node {min(unknown)}. Check that the alignments belong to it; "
            "the root is 0, and a variable's second mention does not count as a child"
        )
    return phrases


def _with_jamr_addresses(phrases: list[Phrase], block: Block) -> list[Phrase]:
    """Some parsers name a node in its `::node` line by its variable, not by its address."""
    if block.nodes[0][0] == "0" and all(node[0][:2] == "0." for node in block.nodes[1:]):
        return phrases
    addresses = {node.variable: node.address for node in _nodes(block) if node.kind == "concept"}
    block.nodes = [(addresses.get(name, name), word, at) for name, word, at in block.nodes]
    block.edges = ""
    return amr_phrases.from_node_lines(block.nodes)


def _escape(text: str) -> str:
    """JAMR's metadata reader removes `#` and splits at `::`, so both become full-width."""
    return text.replace("#", "＃").replace("::", "：：")


def _top_first(item: str) -> str:
    where, _, nodes = item.partition("|")
    return f"{where}|{'+'.join(sorted(dict.fromkeys(nodes.split('+')), key=len))}"
