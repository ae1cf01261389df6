"""An AMR block, taken apart into its metadata and the untouched text of its graph."""

import re
from dataclasses import dataclass, field

from phraseproj_cp.errors import InputError

GRAPH_START = re.compile(r"^[ \t]*\(", re.MULTILINE)

# Keys that speak of the annotated sentence, and are therefore not true of the translation.
_OWN_KEYS = "snt|tok|tokens|lemmas|pos_tags|ner_tags|ner_iob|alignments"
_OWN_KEY = re.compile(rf"[ \t]::(?=(?:{_OWN_KEYS})(?:\s|$))")
_OWN_LINE = re.compile(rf"#[ \t]*::({_OWN_KEYS})(?:[ \t](.*))?")


@dataclass(slots=True)
class Block:
    graph: str
    graph_line: int
    own: dict[str, str] = field(default_factory=dict)
    alignments_line: int = 0
    other: list[str] = field(default_factory=list)
    nodes: list[list[str]] = field(default_factory=list)
    edges: list[str] = field(default_factory=list)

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
    lines = text[:start].split("\n")[:-1]
    block = Block(text[start:].rstrip(), len(lines))
    if "\n#" in block.graph:
        rest = block.graph.split("\n")
        lines += [line for line in rest if line.startswith("#")]
        block.graph = "\n".join(line for line in rest if not line.startswith("#")).rstrip()
    for number, line in enumerate(lines):
        kind = line[:9]
        if kind == "# ::edge\t" or kind == "# ::root\t":
            block.edges.append(line)
        elif kind == "# ::node\t":
            block.nodes.append(line.split("\t"))
        else:
            _metadata(block, line.strip(" \t"), number)
    return block


def _metadata(block: Block, line: str, number: int) -> None:
    if own := _OWN_LINE.fullmatch(line):
        key = own[1]
        if key == "alignments":
            block.alignments_line = number
        elif key in block.own:
            raise InputError(
                f"a second '::{key}' in one block. Put a blank line between sentences", line=number
            )
        block.own[key] = own[2] or ""
    elif line[:1] != "#":
        raise InputError(
            f"'{line[:40]}' is neither metadata nor a graph. Start it with '#', or remove it",
            line=number,
        )
    elif line.startswith("# ::node "):
        cells = line[2:].split()
        span = cells.pop() if len(cells) > 3 and re.fullmatch("[0-9]+-[0-9]+", cells[-1]) else ""
        block.nodes.append(["# ::node", cells[1], " ".join(cells[2:]), span])
    elif shared := _OWN_KEY.search(line):
        block.other.append(line[: shared.start()])
        _metadata(block, "# ::" + line[shared.end() :], number)
    else:
        block.other.append(line)
