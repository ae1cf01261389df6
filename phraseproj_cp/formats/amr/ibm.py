"""The ways of IBM's transition-amr-parser, in which a constant's id is a number.

It reads a marker of two indexes as a range, and refuses one of three. So only its line
`# ::alignments c~2,3 0~4` can hold any span.
"""

import re
from collections.abc import Sequence
from itertools import count

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.sentence import COREFERENCE, Phrase, Span
from phraseproj_cp.formats.amr.block import AmrBlock
from phraseproj_cp.formats.amr.graph import Node

_ITEM = re.compile(r"(\S+)~([0-9]{1,9}(?:,[0-9]{1,9})*)")


def addresses_by_id(nodes: Sequence[Node]) -> dict[str, str]:
    """A concept's id is its variable. Constants are numbered by their parent, role and value."""
    addresses = {node.variable: node.address for node in nodes if node.kind == "concept"}
    constants = [node for node in nodes if node.kind == "constant"]
    constants.sort(key=lambda node: (node.variable, node.role, _unquoted(node.concept)))
    free_numbers = (name for name in map(str, count()) if name not in addresses)
    return addresses | {name: node.address for node, name in zip(constants, free_numbers)}


def with_tokens(items: str, nodes: Sequence[Node]) -> list[Node]:
    """The nodes, each with the tokens that a line of alignments gives it."""
    addresses, tokens = addresses_by_id(nodes), {}
    for item in items.split():
        match = _ITEM.fullmatch(item)
        if not match or match[1] not in addresses:
            raise InputError(
                f"'{item[:60]}' is not a node of this graph and its tokens, such as c~2,3. "
                "Check that the alignments belong to it"
            )
        tokens[addresses[match[1]]] = tuple(map(int, match[2].split(",")))
    own_nodes = (node for node in nodes if node.kind != "mention")
    return [node._replace(tokens=tokens.get(node.address, ())) for node in own_nodes]


def alignment_items(
    nodes: Sequence[Node], phrases: Sequence[Phrase], spans: Sequence[Span | None], notes: set[str]
) -> str:
    span_of: dict[str, Span] = {}
    for phrase, span in zip(phrases, spans):
        if not span:
            continue
        for address in phrase.nodes:
            if phrase.label == COREFERENCE or address in span_of:
                notes.add("ibm holds one span for each node, so coreferences are left out")
            else:
                span_of[address] = span
    return " ".join(
        f"{name}~{','.join(map(str, range(*span_of[address])))}"
        for name, address in addresses_by_id(nodes).items()
        if address in span_of
    )


def addresses_of_lines(block: AmrBlock, nodes: Sequence[Node]) -> list[str]:
    """The address of each `::node` line that names its node by a variable or by a number.

    Parsers number constants in their own ways, so one is found by its value and its `::edge` line.
    """
    variables = {node.variable: node.address for node in nodes if node.kind == "concept"}
    edges = [line.split("\t") for line in block.edges.split("\n") if line.startswith("# ::edge")]
    above = {cells[5]: (cells[4], f":{cells[2].lstrip(':')}") for cells in edges if len(cells) > 5}
    unclaimed = [node for node in nodes if node.kind == "constant"]
    addresses = []
    for name, value in zip(block.nodes[::3], block.nodes[1::3]):
        if name in variables:
            addresses.append(variables[name])
            continue
        alike = [node for node in unclaimed if _unquoted(node.concept) == _unquoted(value)]
        if not alike:
            raise InputError(
                f"the ::node line of '{name}' is of no variable and no constant of this graph. "
                "Check that the lines belong to it"
            )
        found = max(alike, key=lambda node: (node.variable, node.role) == above.get(name))
        unclaimed.remove(found)
        addresses.append(found.address)
    return addresses


def _unquoted(value: str) -> str:
    return value.replace('"', "")
