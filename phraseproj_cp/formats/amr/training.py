"""The other files that JAMR's training opens."""

from collections.abc import Sequence

from phraseproj_cp.formats.amr.block import GRAPH_START
from phraseproj_cp.formats.amr.graph import without_op_numbers
from phraseproj_cp.formats.amr.writing import for_jamr, sentence_lines
from phraseproj_cp.formats.conll.words import DEPREL, HEAD, UPOS, XPOS
from phraseproj_cp.formats.placement import Placement

SUFFIXES = (".aligned", ".aligned.no_opN", ".snt", ".snt.tok", ".snt.deps", ".snt.IllinoisNER")


def texts(block: str, placement: Placement, parse: Sequence[Sequence[str]] | None) -> list[str]:
    """A sentence's text for each of `SUFFIXES`. `parse` has its rows of CoNLL-U."""
    _, line = sentence_lines(for_jamr(placement))
    tokens = line.split(" ")
    graph_start = next(GRAPH_START.finditer(block)).start()
    return [
        block,
        block[:graph_start] + without_op_numbers(block[graph_start:]),
        f"{line}\n",
        f"{line}\n",
        _dependencies(tokens, parse, placement.notes),
        "".join(f"{token}\tO\n" for token in tokens) + "\n",
    ]


def _dependencies(
    tokens: Sequence[str], parse: Sequence[Sequence[str]] | None, notes: set[str]
) -> str:
    """The sentence in CoNLL-X. With no heads given, each token is headed by the one before."""
    tags = [("X", "X")] * len(tokens)
    heads = [(str(k), "dep" if k else "root") for k in range(len(tokens))]
    if parse:
        tags = [(row[UPOS], row[UPOS] if row[XPOS] == "_" else row[XPOS]) for row in parse]
        if all(row[HEAD].isdecimal() and int(row[HEAD]) <= len(parse) for row in parse):
            heads = [(row[HEAD], row[DEPREL]) for row in parse]
        else:
            notes.add("JAMR needs a head for every word, so parses that lack one get placeholders")
    rows = [
        f"{number}\t{token}\t_\t{coarse}\t{fine}\t_\t{head}\t{relation}\t_\t_\n"
        for number, (token, (coarse, fine), (head, relation)) in enumerate(
            zip(tokens, tags, heads), 1
        )
    ]
    return "".join(rows) + "\n"
