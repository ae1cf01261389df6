"""Rewriting the strings of names to the tokens of their spans."""

from collections.abc import Sequence
from dataclasses import replace

from phraseproj_cp.core.addresses import parent
from phraseproj_cp.core.sentence import COREFERENCE, Phrase
from phraseproj_cp.formats.amr.block import AmrBlock
from phraseproj_cp.formats.amr.graph import NodePlace, places
from phraseproj_cp.formats.amr.writing import sentence_lines
from phraseproj_cp.formats.placement import Placement

_UNQUOTABLE = str.maketrans('"\\', "＂＼")  # JAMR's strings have no escapes


def translated(
    block: AmrBlock, phrases: Sequence[Phrase], placement: Placement, annotated: Sequence[str]
) -> tuple[AmrBlock, list[Phrase]]:
    """Rewrite each name that has a span for some of its strings. `annotated` are the tokens."""
    phrases, graph = list(phrases), block.graph
    found = places(graph) if "name" in graph else []
    children: dict[str, list[NodePlace]] = {}
    for place in found:
        if place.kind != "mention":
            children.setdefault(parent(place.address), []).append(place)
    holder = {
        node: k
        for k, phrase in enumerate(phrases)
        if phrase.label != COREFERENCE
        for node in phrase.nodes
    }
    tokens = sentence_lines(placement)[1].split(" ")
    wordings = {k: tokens[slice(*span)] for k, span in enumerate(placement.spans) if span}
    for name in reversed(found):
        words = children.get(name.address, [])
        is_name = name.kind == "concept" and graph[name.start : name.end] == "name"
        are_plain = all(word.kind == "constant" and word.role.startswith(":op") for word in words)
        if not (
            is_name and are_plain and any(holder.get(word.address) in wordings for word in words)
        ):
            continue
        old = {word.address: graph[word.start : word.end] for word in words}
        sources = {
            address: _source(string, holder.get(address), phrases, annotated)
            for address, string in old.items()
        }
        strings = _new_strings(old, sources, wordings)
        new = {f"{name.address}.{n}": string for n, (string, _) in enumerate(strings)}
        roles = " ".join(f":op{n} {string}" for n, string in enumerate(new.values(), 1))
        graph = graph[: words[0].role_start] + roles + graph[words[-1].end :]
        holders = {holder[address] for address in old if address in holder}
        for k in holders:
            nodes = [node for node in phrases[k].nodes if node not in old]
            nodes += [
                address
                for address, (_, source) in zip(new, strings)
                if source == k or (source not in holders and k == min(holders))
            ]
            phrases[k] = replace(phrases[k], nodes=tuple(nodes))
        block = _with_lines(block, name.address, new)
    return replace(block, graph=graph), phrases


def _source(
    string: str, holder: int | None, phrases: Sequence[Phrase], annotated: Sequence[str]
) -> int | None:
    """The phrase whose span translates a string. That is the one that holds it, as a rule.

    In `Asteroid 12`, the word may be the phrase of the concept `asteroid`, and not of the name.
    """
    word = string.strip('"').lower()
    words = [
        [token.lower() for token in annotated[phrase.start : phrase.end]] for phrase in phrases
    ]
    if holder is not None and word in words[holder]:
        return holder
    alone = [index for index, of_phrase in enumerate(words) if of_phrase == [word]]
    if alone:
        return min(alone, key=lambda index: abs(phrases[index].start - phrases[holder or 0].start))
    return None if word in map(str.lower, annotated) else holder


def _new_strings(
    old: dict[str, str], sources: dict[str, int | None], wordings: dict[int, list[str]]
) -> list[tuple[str, int | None]]:
    """Each string of the new name, and its phrase. One whose phrase has no span stays as it is."""
    strings: list[tuple[str, int | None]] = []
    numbers = {string for string in old.values() if not string.startswith('"')}
    for address, string in old.items():
        source = sources[address]
        if source is None or source not in wordings:
            strings.append((string, source))
        elif all(source != other for _, other in strings):
            quoted = (
                word if word in numbers else f'"{word.translate(_UNQUOTABLE)}"'
                for word in wordings[source]
            )
            strings += [(word, source) for word in quoted]
    return strings


def _with_lines(block: AmrBlock, name: str, strings: dict[str, str]) -> AmrBlock:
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
