"""Aligning the nodes that frame a name, a date or a quantity with their words, as JAMR does."""

from collections import Counter
from collections.abc import Sequence

from phraseproj_cp.core.addresses import parent
from phraseproj_cp.core.sentence import Span, holds
from phraseproj_cp.formats.amr.graph import Node

_WIDEST_GAP = 2  # tokens with no node, such as "of" in a date

_MEASURE_ROLES = (":unit", ":scale", ":value", ":quant")  # the first with a span lends it


def grouped(nodes: Sequence[Node], aligned: dict[str, Span]) -> dict[str, Span]:
    """The spans by address, with those of the framing nodes. `aligned` has single nodes' spans."""
    spans = dict(aligned)
    children_of: dict[str, list[Node]] = {}
    for node in nodes:
        if node.kind != "mention":
            children_of.setdefault(parent(node.address), []).append(node)
    users = Counter(token for span in aligned.values() for token in range(*span))
    for node in reversed(nodes):  # from the leaves up
        children = children_of.get(node.address, []) if node.kind == "concept" else []
        leaves = [child for child in children if child.address not in children_of]
        words = [leaf for leaf in leaves if leaf.role.startswith(":op")]
        if node.concept == "name" and words:
            if span := _joined(words, spans, users):
                _align_name(node, words, children_of[parent(node.address)], span, spans)
        elif node.address in spans:
            continue
        elif node.concept == "date-entity" and (span := _joined(leaves, spans, users)):
            starts = {
                leaf.address: spans[leaf.address][0] for leaf in leaves if leaf.address in spans
            }
            inside = [address for address, start in starts.items() if span[0] <= start < span[1]]
            spans |= dict.fromkeys([node.address, *inside], span)
        elif node.concept.endswith(("-quantity", "-entity")):
            by_role = {
                child.role: spans[child.address] for child in children if child.address in spans
            }
            if roles := [role for role in _MEASURE_ROLES if role in by_role]:
                spans[node.address] = by_role[roles[0]]
    return spans


def _align_name(
    name: Node, words: Sequence[Node], siblings: Sequence[Node], span: Span, spans: dict[str, Span]
) -> None:
    """Give the span to a name, its words, and the named thing unless that has words elsewhere."""
    spans |= dict.fromkeys([name.address, *(word.address for word in words)], span)
    thing = parent(name.address)
    if name.role == ":name" and holds(span, spans.get(thing, span)):
        wiki_links = [node.address for node in siblings if node.role == ":wiki"]
        spans |= dict.fromkeys([thing, *wiki_links], span)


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
