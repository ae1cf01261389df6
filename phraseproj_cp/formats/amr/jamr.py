"""Reading AMR: with the alignments of JAMR, ISI or amrlib, or with none."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Raw, Source, require_utf8
from phraseproj_cp.core.limits import MAX_TOKENS, refuse_past
from phraseproj_cp.core.sentence import Graph, Phrase
from phraseproj_cp.formats.amr import graph as amr_graph
from phraseproj_cp.formats.amr import ibm, rules
from phraseproj_cp.formats.amr import phrases as amr_phrases
from phraseproj_cp.formats.amr.block import GRAPH_START, AmrBlock, split_block
from phraseproj_cp.formats.amr.writing import (
    ALIGNED_HERE,
)
from phraseproj_cp.formats.annotation import Annotation
from phraseproj_cp.formats.conll.columns import is_tagged
from phraseproj_cp.formats.reader import Reader, ReadOptions, Rename
from phraseproj_cp.formats.record import Record, Translation
from phraseproj_cp.formats.tokenizers import on_spaces, tokenizer
from phraseproj_cp.formats.tokenizers.addresses import NEXT_SENTENCE, keeping_whole
from phraseproj_cp.formats.words import Words

_GRAPH = re.compile(r"^[ \t]*\(\s*[^\s()/<>\[\]]+\s*/", re.MULTILINE)
_ALIGNED = re.compile(r"::alignments|^# ::node\s.*\s[0-9]+-[0-9]+\s*$", re.MULTILINE)
_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_SENTENCE = re.compile(r"^[ \t]*#(?:.*[ \t])?::(?:id|snt|tok|tokens|alignments)\s", re.MULTILINE)
_ID = re.compile(r"::id (\S+)")


def _is_amr(head: str) -> bool:
    """A tagged corpus may have a line '(' and soon after it a line '/'."""
    return "# ::tok " in head or bool(_GRAPH.search(head) and not is_tagged(head))


def _is_marked(head: str) -> bool:
    return ALIGNED_HERE in head or ("~" in head and amr_graph.has_markers(_COMMENT.sub("", head)))


@dataclass(frozen=True)
class AmrReader(Reader):
    name = "jamr"
    family = "amr"
    roles = ("annotated",)
    payload = "graphs"

    marked: bool = False
    """The file's alignments are markers, so a graph with none is merely unaligned."""

    @classmethod
    def claims(cls, source: Source, options: ReadOptions) -> bool:
        head = source.head
        return _is_amr(head) and bool(
            options.has_links or _ALIGNED.search(head) or _is_marked(head)
        )

    @classmethod
    def for_file(cls, source: Source, options: ReadOptions) -> Self:
        return cls(options, _is_marked(source.head))

    def __str__(self) -> str:
        return f"{self.name} (with markers in the graphs)" if self.marked else self.name

    def records(self, source: Source) -> Iterator[Raw]:
        """A header is no sentence. A sentence with no graph is one, and will be refused."""
        for raw in source.blocks():
            text = raw[1]
            if text.rfind("\n(") > 0 or GRAPH_START.search(text) or _SENTENCE.search(text):
                yield raw

    def id_in(self, text: str) -> str | None:
        match = _ID.search(text)
        return match[1] if match else None

    def fields(self, record: Record, translation: Translation, notes: set[str]) -> dict[str, Any]:
        spent = ("id", self.options.translation_key)
        return {key: value for key, value in record.original.fields().items() if key not in spent}

    def parse(self, text: str) -> Record:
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
        key = self.options.translation_key
        translation = block.value(key) if key else None
        words = Words(tokens, natural_text=block.of_sentence.get("snt"))
        annotation = Annotation(
            phrases,
            graph=_graph(block, phrases) if self.options.concepts else None,
            node_count=len(block.nodes) // 3 if block.edges else amr_graph.count_nodes(block.graph),
        )
        return Record(words, annotation, block.value("id"), block, translation=translation)

    def renamed(self, record: Record, rename: Rename) -> Record:
        if not record.id:
            return record
        new_id = rename(record.id)
        metadata = record.original.other.replace(f"::id {record.id}", f"::id {new_id}", 1)
        return record._replace(id=new_id, original=replace(record.original, other=metadata))

    def line_of_phrases(self, record: Record) -> int:
        return record.original.alignments_line

    def _tokens(self, block: AmrBlock) -> list[str]:
        metadata = block.of_sentence
        if "tok" in metadata:
            return on_spaces(metadata["tok"])
        if "tokens" in metadata:
            try:
                tokens = json.loads(metadata["tokens"])
            except (ValueError, RecursionError):
                tokens = None
            if not isinstance(tokens, list) or not all(isinstance(token, str) for token in tokens):
                raise InputError(
                    "'::tokens' is not a JSON list of strings. Fix it, or give '::tok'"
                )
            require_utf8("".join(tokens))
            return tokens
        raise InputError("this graph has no '# ::tok' line. Add the tokens that it is aligned to")

    def _phrases(self, block: AmrBlock, tokens: Sequence[str]) -> list[Phrase]:
        """The phrases, from whichever kind of alignment the block has."""
        if "alignments" in block.of_sentence:
            items = block.of_sentence["alignments"].partition("::")[0]
            if "~" in items:
                marked = ibm.with_tokens(items, _nodes(block))
                return amr_phrases.from_markers(marked, ALIGNED_HERE not in block.other)
            if amr_phrases.is_isi(items):
                return amr_phrases.from_isi_items(items, _nodes(block))
            if items.strip() or not amr_graph.has_markers(block.graph):
                return _in_graph(amr_phrases.from_items(items), block)
        if amr_graph.has_markers(block.graph):
            return amr_phrases.from_markers(_nodes(block), ALIGNED_HERE not in block.other)
        if phrases := amr_phrases.from_node_lines(block.nodes):
            return _in_graph(_with_jamr_addresses(phrases, block), block)
        if self.marked:
            return []
        raise InputError(
            "this graph has no '# ::alignments' line. Add one, or have every graph aligned here "
            "with --annotated-format unaligned-amr"
        )

    def describe(self, record: Record) -> list[str]:
        concepts = concepts_of(record.original)
        return [p.label + " + ".join(concepts.get(n, n) for n in p.nodes) for p in record.phrases]


class UnalignedAmrReader(AmrReader):
    name = "unaligned-amr"

    @classmethod
    def claims(cls, source: Source, options: ReadOptions) -> bool:
        return _is_amr(source.head)

    @classmethod
    def for_file(cls, source: Source, options: ReadOptions) -> Self:
        rules.libraries()
        return cls(options)

    def _tokens(self, block: AmrBlock) -> list[str]:
        if "snt" in block.of_sentence and not block.of_sentence.keys() & {"tok", "tokens"}:
            text = block.of_sentence["snt"]
            return keeping_whole(text, {NEXT_SENTENCE}, tokenizer("en"))
        return super()._tokens(block)

    def _phrases(self, block: AmrBlock, tokens: Sequence[str]) -> list[Phrase]:
        refuse_past(len(tokens), MAX_TOKENS, "tokens")
        return rules.align(_nodes(block), tokens)


def concepts_of(block: AmrBlock) -> dict[str, str]:
    """Each node's concept. `::node` lines are known to be complete only beside `::edge` lines."""
    if block.edges and block.nodes:
        return dict(zip(block.nodes[::3], block.nodes[1::3]))
    places = amr_graph.places(block.graph)
    return {p.address: block.graph[p.start : p.end] for p in places if p.kind != "mention"}


def _graph(block: AmrBlock, phrases: Sequence[Phrase]) -> Graph:
    """The concepts and the unaligned nodes. No word expresses a wiki link or a name's part."""
    concepts = concepts_of(block)
    taken = {node for phrase in phrases for node in phrase.nodes}
    unaligned = [
        address
        for address, concept in concepts.items()
        if address not in taken and concept != "name" and concept[:1] != '"'
    ]
    if ":wiki" in block.graph and any(concepts[node] == "-" for node in unaligned):
        wiki = {place.address for place in amr_graph.places(block.graph) if place.role == ":wiki"}
        unaligned = [node for node in unaligned if node not in wiki]
    return Graph(concepts, unaligned)


def _nodes(block: AmrBlock) -> list[amr_graph.Node]:
    try:
        return amr_graph.nodes(block.graph)
    except InputError as error:
        line = block.graph_line + error.line - block.alignments_line
        raise InputError(error.message, line=line) from None


def _in_graph(phrases: list[Phrase], block: AmrBlock) -> list[Phrase]:
    """Check the phrases' addresses: against the `::node` lines first, as parsing is slow."""
    unknown = {node for phrase in phrases for node in phrase.nodes} - set(block.nodes[::3])
    if unknown:
        unknown -= {node.address for node in _nodes(block)}
    if unknown:
        raise InputError(
            f"the graph has no node {min(unknown)}. Check that the alignments belong to it; "
            "the root is 0, and a variable's second mention does not count as a child"
        )
    return phrases


def _is_constant_zero(block: AmrBlock) -> bool:
    """Whether the only `::node` line has the id 0, and is not of the root."""
    return block.nodes[::3] == ["0"] and block.nodes[1] != _nodes(block)[0].concept


def _with_jamr_addresses(phrases: list[Phrase], block: AmrBlock) -> list[Phrase]:
    """Some parsers name a node in its `::node` line by its variable, not by its address."""
    names = block.nodes[::3]
    if all(name == "0" or name[:2] == "0." for name in names) and not _is_constant_zero(block):
        return phrases
    block.nodes[::3] = ibm.addresses_of_lines(block, _nodes(block))
    block.edges = ""
    return amr_phrases.from_node_lines(block.nodes)
