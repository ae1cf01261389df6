"""An AMR block, taken apart into its metadata and the untouched text of its graph."""

import re
from dataclasses import dataclass

from phraseproj_cp.core.errors import InputError

GRAPH_START = re.compile(r"^[ \t]*\(", re.MULTILINE)

# Keys that speak of the annotated sentence, and are therefore not true of the translation.
_SENTENCE_KEYS = {"snt", "tok", "tokens", "lemmas", "pos_tags", "ner_tags", "ner_iob", "alignments"}
_SENTENCE_KEY = re.compile(rf" ::(?:{'|'.join(_SENTENCE_KEYS)})(?:\s|$)")
_KEY = re.compile(r"[ \t]::(\w[\w-]*)(?=\s|$)")
_NODE = re.compile(r"# ::node\t([^\t]*)\t?([^\t]*)\t?([^\t]*)")
# A run of node lines of three cells, a run of edge lines, a line of one key, or any other line.
_PART = re.compile(
    r"((?:# ::node\t[^\t\n]*\t[^\t\n]*\t[^\t\n]*\n)+)|((?:# ::(?:edge|root)\t.*\n)+)"
    r"|(?:[ \t]*#[ \t]*::(\w+)(?:[ \t]|(?=\n)))?(.*)\n"
)


@dataclass(slots=True)
class AmrBlock:
    text: str
    graph_start: int
    graph: str
    of_sentence: dict[str, str]
    """The metadata that speaks of the annotated sentence, by key."""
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

    def fields(self) -> dict[str, str]:
        """The remaining metadata, by key."""
        fields = {}
        for line in self.other.split("\n"):
            _, *keys_and_values = _KEY.split(line)
            for key, value in zip(keys_and_values[::2], keys_and_values[1::2]):
                fields[key] = value.strip()
        return fields

    def value(self, key: str) -> str | None:
        """The value of one key of the remaining metadata, or None if it is absent."""
        _, found, rest = self.other.partition(f"::{key} ")
        if not found:
            return "" if f"::{key}\n" in self.other else None
        return f" {rest}".partition("\n")[0].partition(" ::")[0].strip(" \t")


def split_block(text: str) -> AmrBlock:
    start = text.find("\n(") + 1
    if not start or text[0] != "#":
        match = GRAPH_START.search(text)
        if not match:
            raise InputError("this block has no line that starts with '('. Add its graph")
        start = match.end() - 1
    block = AmrBlock(text, start, text[start:].rstrip(), {}, "", [], "")
    head = text[: text.rfind("\n", 0, start) + 1]
    if "#" in block.graph:
        lines = block.graph.split("\n")
        head += "".join(f"{line}\n" for line in lines if line.startswith("#"))
        block.graph = "\n".join(line for line in lines if not line.startswith("#")).rstrip()
    for part in _PART.finditer(head):
        nodes, edges, key, value = part.groups()
        if nodes:
            block.nodes += nodes[:-1].replace("\n# ::node", "").split("\t")[1:]
        elif edges:
            block.edges += edges
        elif key == "alignments" or (key in _SENTENCE_KEYS and "::" not in value):
            _keep_sentence_key(block, key, value, part)
        else:
            _keep_line(block, part)
    return block


def _keep_line(block: AmrBlock, part: re.Match[str]) -> None:
    """Sort a line's keys into the block. A line may hold several, each up to the next."""
    line = part[0].rstrip(" \t\n")
    if not part[3] and line.lstrip()[:1] != "#":
        raise InputError(
            f"'{line[:40]}' is neither metadata nor a graph. Start it with '#', or remove it",
            line=part.string.count("\n", 0, part.start()),
        )
    if part[3] == "node" and (cells := _node_cells(line)):
        block.nodes += cells
    elif part[3] in _SENTENCE_KEYS or _SENTENCE_KEY.search(line):
        kept, *pairs = _KEY.split(line.replace("#::", "# ::", 1))
        for k in range(0, len(pairs), 2):
            key, value = pairs[k], pairs[k + 1][1:]
            if key in _SENTENCE_KEYS:
                _keep_sentence_key(block, key, value, part)
            else:
                kept += f" ::{key} {value}".rstrip()
        if kept.strip() != "#":
            block.other += f"{kept}\n"
    else:
        block.other += f"{line}\n"


def _keep_sentence_key(block: AmrBlock, key: str, value: str, part: re.Match[str]) -> None:
    if key in block.of_sentence and key != "alignments":
        raise InputError(
            f"a second '::{key}' in one block. Put a blank line between sentences",
            line=part.string.count("\n", 0, part.start()),
        )
    block.of_sentence[key] = value.rstrip(" \t")


def _node_cells(line: str) -> tuple[str, ...]:
    """The address, concept and span of a `::node` line, with tabs or with spaces."""
    if found := _NODE.match(line):
        return found.groups()
    if line.startswith("# ::node ") and (cells := line.split()[2:]):
        span = cells.pop() if len(cells) > 2 and re.fullmatch("[0-9]+-[0-9]+", cells[-1]) else ""
        return cells[0], " ".join(cells[1:]), span
    return ()
