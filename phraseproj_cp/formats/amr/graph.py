"""The text of an AMR graph: a quick check of it, and its nodes where they are needed."""

import logging
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.limits import MAX_GRAPH_DEPTH

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_STRINGS = re.compile(_STRING)
_MARKER = r"~(?:[A-Za-z]\.?)?([0-9]{1,9}(?:,[0-9]{1,9})*)"
_MARKERS = re.compile(f"({_STRING})|{_MARKER}")
_MARKED = re.compile(f"(.*?){_MARKER}", re.DOTALL)
_LEXEME = re.compile(rf'{_STRING}|[()/]|[^\s()/"]+')
_VARIABLE = re.compile(r"\(\s*([^\s()/]+)")
_VALUE = re.compile(r":[^\s()]+\s+([^\s()]+)")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"()"))


class Node(NamedTuple):
    address: str
    """As JAMR counts. A variable that is mentioned again has the address of its definition."""
    isi_address: str
    concept: str
    role: str
    variable: str
    """Its own; for a constant, its parent's."""
    tokens: tuple[int, ...]
    """From a marker such as `~e.3,4`."""
    kind: str
    """`concept`, `constant` or `mention`."""


def require_one_tree(graph: str) -> None:
    """Check the brackets without parsing: each round takes away the leaves."""
    bare = _STRINGS.sub("", graph) if '"' in graph else graph
    brackets = bare.encode().translate(None, _NOT_BRACKETS)
    inner = brackets[1:-1]
    for _ in range(MAX_GRAPH_DEPTH):
        if not inner and brackets[-1:] == b")" == bare[-1].encode():
            return
        inner, before = inner.replace(b"()", b""), inner
        if inner == before:
            raise InputError(
                f"the graph is unbalanced, or is not one graph: it has {brackets.count(b'(')} '(' "
                f"and {brackets.count(b')')} ')'. Fix the brackets, and keep blank lines between "
                "graphs and out of them"
            )
    raise InputError(f"the graph is nested deeper than the limit of {MAX_GRAPH_DEPTH}. Split it")


def has_markers(graph: str) -> bool:
    return "~" in graph and without_markers(graph) != graph


def without_markers(graph: str) -> str:
    return _MARKERS.sub(lambda found: found[1] or "", graph)


def nodes(graph: str) -> list[Node]:
    import penman

    logging.getLogger("penman").setLevel(logging.ERROR)
    try:
        tree = penman.parse(graph)
    except penman.DecodeError as error:
        line = (error.lineno or 1) - 1
        raise InputError(f"the graph is not PENMAN: {error.message}. Fix it", line=line) from None
    variables = {variable for variable, _ in tree.nodes()}
    all_nodes = list(_walk(tree.node, "0", "1", "", variables))
    defined = {node.variable: node.address for node in all_nodes if node.kind == "concept"}
    return [
        node._replace(address=defined[node.concept]) if node.kind == "mention" else node
        for node in all_nodes
    ]


def _walk(
    node: Any, address: str, isi_address: str, role: str, variables: set[str]
) -> Iterator[Node]:
    """The nodes of one of penman's trees, from the top down."""
    variable, branches = node
    concept, tokens = _unmark(next((value for name, value in branches if name == "/"), ""))
    yield Node(address, isi_address, concept, role, variable, tokens, "concept")
    counted = 0
    for place, (name, child) in enumerate((branch for branch in branches if branch[0] != "/"), 1):
        here = f"{address}.{counted}", f"{isi_address}.{place}"
        if isinstance(child, tuple):
            yield from _walk(child, *here, _unmark(name)[0], variables)
            counted += 1
        else:
            value, tokens = _unmark(child)
            kind = "mention" if value in variables else "constant"
            yield Node(*here, value, _unmark(name)[0], variable, tokens, kind)
            counted += kind == "constant"


def _unmark(value: str | None) -> tuple[str, tuple[int, ...]]:
    """A value without its marker, and the marker's tokens."""
    match = _MARKED.fullmatch(value or "")
    return (match[1], tuple(map(int, match[2].split(",")))) if match else (value or "", ())


class NodePlace(NamedTuple):
    """Where a node's concept, a constant, or a variable's mention stands in the text."""

    address: str
    kind: str
    role: str
    role_start: int
    start: int
    end: int


def places(graph: str) -> list[NodePlace]:
    """The places of a graph without markers. A parser gives none, and is several times slower."""
    lexemes = list(_LEXEME.finditer(graph))
    address_of = {after[0]: "" for before, after in pairwise(lexemes) if before[0] == "("}
    all_places = []
    open_addresses: list[str] = []
    child_counts: list[int] = []
    role, role_start, before = "", 0, ""
    for lexeme in lexemes:
        text = lexeme[0]
        if text == ")":
            del open_addresses[-1:], child_counts[-1:]
        elif text[0] == ":":
            role, role_start = text, lexeme.start()
        elif before == "(":
            address_of[text] = open_addresses[-1]
        elif before == "/":
            all_places.append(
                NodePlace(open_addresses[-1], "concept", role, role_start, *lexeme.span())
            )
        elif text in address_of:
            all_places.append(NodePlace(text, "mention", role, role_start, *lexeme.span()))
        elif text != "/":
            address = f"{open_addresses[-1]}.{child_counts[-1]}" if open_addresses else "0"
            child_counts[-1:] = [count + 1 for count in child_counts[-1:]]
            if text == "(":
                open_addresses.append(address)
                child_counts.append(0)
            else:
                all_places.append(NodePlace(address, "constant", role, role_start, *lexeme.span()))
        before = text
    return [
        p._replace(address=address_of[p.address]) if p.kind == "mention" else p for p in all_places
    ]


def count_nodes(graph: str) -> int:
    bare = _STRINGS.sub('""', graph) if '"' in graph else graph
    variables = set(_VARIABLE.findall(bare))
    return len(variables) + sum(value not in variables for value in _VALUE.findall(bare))


def without_op_numbers(graph: str) -> str:
    return _LEXEME.sub(lambda found: ":op" if found[0].startswith(":op") else found[0], graph)
