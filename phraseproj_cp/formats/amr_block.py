"""An AMR block, taken apart into its metadata and the untouched text of its graph."""

import re
from dataclasses import dataclass

from phraseproj_cp.errors import InputError

GRAPH_START = re.compile(r"^[ \t]*\(", re.MULTILINE)

# Keys that speak of the annotated sentence, and are therefore not true of the translation.
_OWN_KEYS = "snt|tok|tokens|lemmas|pos_tags|ner_tags|ner_iob|alignments"
_OWN_KEY = re.compile(rf" ::({_OWN_KEYS})(?:\s|$)")
_OWN_LINE = re.compile(rf"[ \t]*#[ \t]*::({_OWN_KEYS})(?:\s|$)")
_NODE = re.compile(r"# ::node\t([^\t]*)\t?([^\t]*)\t?([^\t]*)")
_STRUCTURE = ("# ::edge\t", "# ::root\t")

# The order of lines that JAMR itself writes. One match takes it apart, twice as fast.
_OTHER = r"((?:# ::(?!(?:snt|tok|alignments|node|root|edge)\s).*+(?<![ \t])\n)*+)"
_AS_JAMR_WRITES = re.compile(
    rf"{_OTHER}# ::snt (.*)\n# ::tok (.*)\n{_OTHER}# ::alignments (.*)\n"
    r"((?:# ::node\t.*\n)*+)((?:# ::(?:root|edge)\t.*\n)*+)(?=\()"
)


@dataclass(slots=True)
class Block:
    text: str
    graph_start: int
    graph: str
    own: dict[str, str]
    other: str
    """The remaining metadata, with its line ends."""
    nodes: list[str]
    """Three cells for each `::node` line: its address, concept and span."""
    edges: str
    """The `::root` and `::edge` lines, with their line ends."""

    @property
    def graph_line(self) -> int:
        return self.text.count("\n", 0, self.graph_start)

    @property
    def alignments_line(self) -> int:
        return self.text.count("\n", 0, max(self.text.rfind("::alignments"), 0))

    def value(self, key: str) -> str | None:
        """Of a metadata key that is not the annotated sentence's own."""
        _, found, rest = self.other.partition(f"::{key} ")
        if not found:
            return "" if f"::{key}\n" in self.other else None
        return f" {rest}".partition("\n")[0].partition(" ::")[0].strip(" \t")


def split_block(text: str) -> Block:
    found = _AS_JAMR_WRITES.match(text)
    if not found:
        return split_by_line(text)
    before, snt, tok, after, items, nodes, edges = found.groups()
    other, graph = before + after, text[found.end() :].rstrip()
    cells = nodes.replace("\n", "\t").split("\t")
    heads = cells[::4]
    if heads != ["# ::node"] * nodes.count("\n") + [""] or "#" in graph or _OWN_KEY.search(other):
        return split_by_line(text)
    del cells[::4]
    own = {"snt": snt.rstrip(" \t"), "tok": tok.rstrip(" \t"), "alignments": items.rstrip(" \t")}
    return Block(text, found.end(), graph, own, other, cells, edges)


def split_by_line(text: str) -> Block:
    start = text.find("\n(") + 1
    if not start or text[0] != "#":
        found = GRAPH_START.search(text)
        if not found:
            raise InputError("this block has no line that starts with '('. Add its graph")
        start = found.end() - 1
    block = Block(text, start, text[start:].rstrip(), {}, "", [], "")
    lines = text[:start].split("\n")[:-1]
    if "#" in block.graph:
        rest = block.graph.split("\n")
        lines += [line for line in rest if line.startswith("#")]
        block.graph = "\n".join(line for line in rest if not line.startswith("#")).rstrip()
    other, edges = [], []
    for number, line in enumerate(lines):
        if line.startswith(_STRUCTURE):
            edges.append(line)
        elif line.lstrip()[:1] != "#":
            raise InputError(
                f"'{line[:40]}' is neither metadata nor a graph. Start it with '#', or remove it",
                line=number,
            )
        elif own := _OWN_LINE.match(line):
            _keep_own(block, own, number)
        elif cells := _node_cells(line):
            block.nodes += cells
        elif shared := _OWN_KEY.search(line):
            other.append(line[: shared.start()])
            _keep_own(block, shared, number)
        else:
            other.append(line.rstrip(" \t"))
    block.other, block.edges = ("\n".join([*kept, ""]) for kept in (other, edges))
    return block


def _keep_own(block: Block, own: re.Match[str], number: int) -> None:
    key = own[1]
    if key in block.own and key != "alignments":
        raise InputError(
            f"a second '::{key}' in one block. Put a blank line between sentences", line=number
        )
    block.own[key] = own.string[own.end() :].rstrip(" \t")


def _node_cells(line: str) -> tuple[str, ...]:
    if found := _NODE.match(line):
        return found.groups()
    if line.startswith("# ::node ") and (cells := line.split()[2:]):
        span = cells.pop() if len(cells) > 2 and re.fullmatch("[0-9]+-[0-9]+", cells[-1]) else ""
        return cells[0], " ".join(cells[1:]), span
    return ()
