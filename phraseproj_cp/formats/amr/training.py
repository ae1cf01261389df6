"""The other files that JAMR's training opens."""

from collections.abc import Sequence

from phraseproj_cp.formats.amr.block import GRAPH_START
from phraseproj_cp.formats.amr.graph import without_op_numbers
from phraseproj_cp.formats.amr.writing import sentence_lines
from phraseproj_cp.formats.record import Placement

SUFFIXES = (".aligned", ".aligned.no_opN", ".snt", ".snt.tok", ".snt.deps", ".snt.IllinoisNER")


def texts(block: str, placement: Placement, parse: Sequence[Sequence[str]] | None) -> list[str]:
    """For each of `SUFFIXES`. With no CoNLL-U rows, each token is headed by the one before."""
    line = sentence_lines(placement)[1]
    tokens = line.split(" ")
    if parse:
        facts = [(row[3], row[3] if row[4] == "_" else row[4], row[6], row[7]) for row in parse]
    else:
        facts = [("X", "X", str(k), "dep" if k else "root") for k in range(len(tokens))]
    rows = (
        f"{k}\t{token}\t_\t{coarse}\t{tag}\t_\t{head}\t{relation}\t_\t_\n"
        for k, (token, (coarse, tag, head, relation)) in enumerate(zip(tokens, facts), 1)
    )
    start = next(GRAPH_START.finditer(block)).start()
    return [
        block,
        block[:start] + without_op_numbers(block[start:]),
        f"{line}\n",
        f"{line}\n",
        "".join(rows) + "\n",
        "".join(f"{token}\tO\n" for token in tokens) + "\n",
    ]
