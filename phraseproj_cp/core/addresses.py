"""Connected parts of an AMR tree, from node addresses alone. The parent of 0.1.2 is 0.1."""

from collections.abc import Iterable, Sequence


def parent(address: str) -> str:
    return address.rpartition(".")[0]


def is_connected(nodes: Iterable[str]) -> bool:
    """A part of a tree is connected when exactly one of its nodes has no parent in it."""
    members = set(nodes)
    return len([node for node in members if parent(node) not in members]) == 1


def connected_parts(nodes: Sequence[str]) -> list[tuple[str, ...]]:
    """Split nodes into connected parts, the largest first."""
    top: dict[str, str] = {}
    parts: dict[str, list[str]] = {}
    for node in sorted(dict.fromkeys(nodes), key=len):
        top[node] = top.get(parent(node), node)
        parts.setdefault(top[node], []).append(node)
    return sorted(map(tuple, parts.values()), key=len, reverse=True)
