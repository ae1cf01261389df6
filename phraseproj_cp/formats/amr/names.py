"""Rewriting the strings of names to the tokens of their spans."""

from collections.abc import Sequence
from dataclasses import replace

from phraseproj_cp.data.addresses import parent
from phraseproj_cp.data.sentence import COREFERENCE, Phrase
from phraseproj_cp.formats.amr.block import Block
from phraseproj_cp.formats.amr.graph import Place, places
from phraseproj_cp.formats.amr.writing import sentence_lines
from phraseproj_cp.formats.record import Placement

_UNQUOTABLE = str.maketrans('"\\', "＂＼")  # JAMR's strings have no escapes


def translated(
    block: Block, phrases: Sequence[Phrase], placement: Placement
) -> tuple[Block, list[Phrase]]:
    """Of each name whose node has a span in one phrase with some of its strings."""
    phrases, graph = list(phrases), block.graph
    found = places(graph) if "name" in graph else []
    children: dict[str, list[Place]] = {}
    for place in found:
        if place.kind != "mention":
            children.setdefault(parent(place.address), []).append(place)
    holder = {n: k for k, p in enumerate(phrases) if p.label != COREFERENCE for n in p.nodes}
    tokens = sentence_lines(placement)[1].split(" ")
    for name in reversed(found):
        words, k = children.get(name.address, []), holder.get(name.address, -1)
        is_name = name.kind == "concept" and graph[name.start : name.end] == "name"
        if not (is_name and k >= 0 and (span := placement.spans[k])):
            continue
        old = {word.address for word in words}
        plain = all(word.kind == "constant" and word.role.startswith(":op") for word in words)
        if not plain or old.isdisjoint(phrases[k].nodes):
            continue
        new = {
            f"{name.address}.{n}": f'"{token.translate(_UNQUOTABLE)}"'
            for n, token in enumerate(tokens[slice(*span)])
        }
        roles = " ".join(f":op{n} {string}" for n, string in enumerate(new.values(), 1))
        graph = graph[: words[0].role_start] + roles + graph[words[-1].end :]
        for other in {holder[node] for node in old if node in holder}:
            nodes = [node for node in phrases[other].nodes if node not in old]
            phrases[other] = phrases[other]._replace(nodes=(*nodes, *(new if other == k else ())))
        block = _with_lines(block, name.address, new)
    return replace(block, graph=graph), phrases


def _with_lines(block: Block, name: str, strings: dict[str, str]) -> Block:
    """Rewrite the `::node` and `::edge` lines of a name's strings."""
    nodes: list[str] = []
    for k in range(0, len(block.nodes), 3):
        nodes += block.nodes[k : k + 3] * (parent(block.nodes[k]) != name)
        if block.nodes[k] == name:
            nodes += [cell for item in strings.items() for cell in (*item, "")]
    lines = block.edges.split("\n")[:-1]
    edges = [line for line in lines if line.split("\t")[4:5] != [name]]
    if len(edges) < len(lines):
        edges += [
            f"# ::edge\tname\top{n}\t{string}\t{name}\t{address}\t"
            for n, (address, string) in enumerate(strings.items(), 1)
        ]
    return replace(block, nodes=nodes, edges="".join(f"{line}\n" for line in edges))
