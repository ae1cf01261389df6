"""Aligning the nodes that frame a name, a date or a quantity with their words, as JAMR does."""

from collections import Counter
from collections.abc import Sequence

from phraseproj_cp.data.addresses import parent
from phraseproj_cp.data.sentence import Span
from phraseproj_cp.formats.amr.graph import Node

_WIDEST_GAP = 2  # tokens with no node, such as "of" in a date


def grouped(nodes: Sequence[Node], aligned: dict[str, Span]) -> dict[str, Span]:
    """`aligned` has the spans of single nodes, by address."""
    spans = dict(aligned)
    children: dict[str, list[Node]] = {}
    for node in nodes:
        if node.kind != "mention":
            children.setdefault(parent(node.address), []).append(node)
    users = Counter(token for span in aligned.values() for token in range(*span))
    for node in reversed(nodes):
        own = children.get(node.address, []) if node.kind == "concept" else []
        leaves = [child for child in own if child.address not in children]
        if node.concept == "name" and (words := [n for n in leaves if n.role.startswith(":op")]):
            if span := _joined(words, spans, users):
                spans |= dict.fromkeys([node.address, *(n.address for n in words)], span)
                thing = parent(node.address)
                start, end = spans.get(thing, span)
                if node.role == ":name" and span[0] <= start and end <= span[1]:
                    wiki = [n.address for n in children[thing] if n.role == ":wiki"]
                    spans |= dict.fromkeys([thing, *wiki], span)
        elif node.address in spans:
            continue
        elif node.concept == "date-entity" and (span := _joined(leaves, spans, users)):
            inside = [
                n.address for n in leaves if span[0] <= spans.get(n.address, (-1,))[0] < span[1]
            ]
            spans |= dict.fromkeys([node.address, *inside], span)
        elif node.concept.endswith(("-quantity", "-entity")):
            by_role = {n.role: spans[n.address] for n in own if n.address in spans}
            if roles := [r for r in (":unit", ":scale", ":value", ":quant") if r in by_role]:
                spans[node.address] = by_role[roles[0]]
    return spans


def _joined(parts: Sequence[Node], spans: dict[str, Span], users: Counter[int]) -> Span | None:
    """The first run of the parts' tokens that no other node's token interrupts."""
    places = sorted(spans[part.address] for part in parts if part.address in spans)
    if not places:
        return None
    start, end = places[0]
    for first, past in places[1:]:
        if first - end > _WIDEST_GAP or any(users[token] for token in range(end, first)):
            break
        end = max(end, past)
    return start, end
