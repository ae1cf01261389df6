"""AMR in: JAMR, ISI, amrlib or unaligned. AMR out: always JAMR."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from phraseproj_cp.errors import InputError
from phraseproj_cp.formats import amr_graph, amr_phrases, amr_rules
from phraseproj_cp.formats.amr_block import GRAPH_START, Block, split_block
from phraseproj_cp.formats.amr_writing import write_block
from phraseproj_cp.formats.base import Annotated, Format, Projected
from phraseproj_cp.formats.source import Record, Source, require_utf8
from phraseproj_cp.limits import MAX_TOKENS, refuse_past
from phraseproj_cp.sentence import Phrase
from phraseproj_cp.tokenizers import on_spaces, tokenizer

_ALIGNED = re.compile(r"::alignments|^# ::node\s.*\s[0-9]+-[0-9]+\s*$|~e\.[0-9]", re.MULTILINE)
_SENTENCE_AND_STRAY_LINE = re.compile(r"# ::(?:snt|tok) .*\n(?:#.*\n)*+[^#]")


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
        return write_block(annotated.rest, annotated.phrases, projected)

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
