"""Phrases from each way in which AMR files state their alignments."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from phraseproj_cp.core.addresses import connected_parts, is_connected
from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.sentence import COREFERENCE, Phrase, Span
from phraseproj_cp.formats.amr.graph import Node
from phraseproj_cp.formats.amr.grouping import grouped

_ITEM = re.compile(r"(\*?)([0-9]{1,9})-([0-9]{1,9})\|(0(?:\.[0-9]+)*(?:\+0(?:\.[0-9]+)*)*)")
_ISI_ITEM = re.compile(r"([0-9]{1,9})-(1(?:\.[0-9]+)*)(\.r)?")
_SPAN = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")


@lru_cache(maxsize=1 << 14)
def _item(item: str) -> tuple[Phrase, ...]:
    match = _ITEM.fullmatch(item)
    if not match:
        raise InputError(f"'{item[:60]}' is not an alignment. Write items such as 2-4|0.1+0.1.0")
    label, start, end, joined = match.groups()
    nodes = tuple(joined.split("+"))
    if len(nodes) == 1 or is_connected(nodes):
        return (Phrase(int(start), int(end), label, nodes),)
    return tuple(Phrase(int(start), int(end), label, part) for part in connected_parts(nodes))


def from_items(items: str) -> list[Phrase]:
    """JAMR's `start-end|node+node`. JAMR would drop a disconnected item, so it is split."""
    return [phrase for item in items.split() for phrase in _item(item)]


def is_isi(items: str) -> bool:
    return "|" not in items and bool(_ISI_ITEM.match(items.lstrip()))


def from_isi_items(items: str, nodes: Sequence[Node]) -> list[Phrase]:
    """ISI's `token-address`. A role is no node, so its alignment is no phrase."""
    tokens: dict[str, list[int]] = {node.isi_address: [] for node in nodes}
    for item in items.split():
        match = _ISI_ITEM.fullmatch(item)
        if not match or match[2] not in tokens:
            raise InputError(
                f"'{item[:60]}' is not a token and an address in this graph, such as 3-1.2. "
                "Check that the alignments belong to it"
            )
        if not match[3]:
            tokens[match[2]].append(int(match[1]))
    return from_markers([node._replace(tokens=tuple(tokens[node.isi_address])) for node in nodes])


def from_markers(nodes: Sequence[Node], group: bool = True) -> list[Phrase]:
    """A node takes its first run of adjacent tokens. A variable's mention is a coreference."""
    spans: dict[str, Span] = {}
    mentions = []
    for node in nodes:
        if node.tokens:
            start = end = min(node.tokens)
            tokens = set(node.tokens)
            while end in tokens:
                end += 1
            if node.kind == "mention":
                mentions.append(Phrase(start, end, COREFERENCE, (node.address,)))
            else:
                spans[node.address] = (start, end)
    return from_node_spans(grouped(nodes, spans) if group else spans) + mentions


def from_node_lines(cells: Sequence[str]) -> list[Phrase]:
    """The phrases, from the address, concept and span of each `# ::node` line."""
    spans = {}
    for address, written in zip(cells[::3], cells[2::3]):
        if span := written.strip():
            match = _SPAN.fullmatch(span)
            if not match:
                raise InputError(
                    f"'{span[:40]}' in a ::node line is not a span such as 2-4. Fix it"
                )
            spans[address] = (int(match[1]), int(match[2]))
    return from_node_spans(spans)


def from_node_spans(spans: Mapping[str, Span]) -> list[Phrase]:
    """Nodes whose tokens overlap, and which are connected, are one phrase."""
    groups: list[list[str]] = []
    reach = 0
    for node in sorted(spans, key=spans.__getitem__):
        if not groups or spans[node][0] >= reach:
            groups.append([])
        groups[-1].append(node)
        reach = max(reach, spans[node][1])
    return [
        Phrase(min(spans[n][0] for n in part), max(spans[n][1] for n in part), "", part)
        for group in groups
        for part in connected_parts(group)
    ]
