"""An AMR block, taken apart into its metadata and the untouched text of its graph."""

import re
from dataclasses import dataclass

from phraseproj_cp.errors import InputError

GRAPH_START = re.compile(r"^[ \t]*\(", re.MULTILINE)

# Keys that speak of the annotated sentence, and are therefore not true of the translation.
_OWN_KEYS = "snt|tok|tokens|lemmas|pos_tags|ner_tags|ner_iob|alignments"
_OWN_KEY = re.compile(rf" ::(?=(?:{_OWN_KEYS})(?:\s|$))")
_OWN_LINE = re.compile(rf"[ \t]*#[ \t]*::({_OWN_KEYS})(?:[ \t]|$)")


_NODE = re.compile(r"^# ::node\t([^\t\n]*)\t?([^\t\n]*)\t?([^\t\n]*)", re.MULTILINE)
_STRUCTURE = ("# ::edge\t", "# ::root\t")


@dataclass(slots=True)
class Block:
    graph: str
    graph_line: int
    own: dict[str, str]
    other: list[str]
    nodes: list[tuple[str, str, str]]
    """The address, concept and span of each `::node` line."""
    edges: str
    """The `::root` and `::edge` lines, with their line ends."""
    alignments_line: int = 0

    def value(self, key: str) -> str | None:
        """Of a metadata key that is not the annotated sentence's own."""
        marker = f"::{key} "
        for line in self.other:
            if marker in line or line.endswith(marker[:-1]):
                return f"{line} ".partition(marker)[2].partition(" ::")[0].strip(" \t")
        return None


def split_block(text: str) -> Block:
    start = text.find("\n(") + 1
    if not start or text[0] != "#":
        found = GRAPH_START.search(text)
        if not found:
            raise InputError("this block has no line that starts with '('. Add its graph")
        start = found.end() - 1
    block = Block(text[start:].rstrip(), text.count("\n", 0, start), {}, [], [], "")
    # JAMR writes the ::node lines, a ::root line and the ::edge lines last; they are taken in bulk.
    nodes = text.find("\n# ::node\t", 0, start) + 1
    root = text.find("\n# ::root\t", nodes, start) + 1
    lines = text[:nodes].split("\n")[:-1]
    cells = text[nodes:root].replace("\n", "\t").split("\t")
    count = len(cells) // 4
    edges = text.count("\n# ::edge\t", root, start)
    if (
        nodes
        and root
        and cells[:-1:4] == ["# ::node"] * count
        and len(lines) + count + 1 + edges == block.graph_line
    ):
        block.nodes = list(zip(cells[1::4], cells[2::4], cells[3::4]))
        block.edges = text[root:start]
    else:
        lines = text[:start].split("\n")[:-1]
    if "#" in block.graph:
        rest = block.graph.split("\n")
        lines += [line for line in rest if line.startswith("#")]
        block.graph = "\n".join(line for line in rest if not line.startswith("#")).rstrip()
    for number, line in enumerate(lines):
        _metadata(block, line, number)
    return block


def _metadata(block: Block, line: str, number: int) -> None:
    if own := _OWN_LINE.match(line):
        key = own[1]
        if key == "alignments":
            block.alignments_line = number
        elif key in block.own:
            raise InputError(
                f"a second '::{key}' in one block. Put a blank line between sentences", line=number
            )
        block.own[key] = line[own.end() :].rstrip(" \t")
    elif line.startswith(_STRUCTURE):
        block.edges += line + "\n"
    elif line.lstrip()[:1] != "#":
        raise InputError(
            f"'{line[:40]}' is neither metadata nor a graph. Start it with '#', or remove it",
            line=number,
        )
    elif line.startswith("# ::node\t"):
        block.nodes += _NODE.findall(line)
    elif line.startswith("# ::node ") and (cells := line.split()[2:]):
        span = cells.pop() if len(cells) > 2 and re.fullmatch("[0-9]+-[0-9]+", cells[-1]) else ""
        block.nodes.append((cells[0], " ".join(cells[1:]), span))
    elif shared := _OWN_KEY.search(line):
        block.other.append(line[: shared.start()])
        _metadata(block, "# ::" + line[shared.end() :], number)
    else:
        block.other.append(line.rstrip(" \t"))
