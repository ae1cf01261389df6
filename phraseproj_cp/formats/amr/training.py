"""The other files that JAMR's training opens."""

from collections.abc import Sequence

from phraseproj_cp.formats.amr.block import GRAPH_START
from phraseproj_cp.formats.amr.graph import without_op_numbers
from phraseproj_cp.formats.amr.writing import for_jamr, sentence_lines
from phraseproj_cp.formats.record import Placement

SUFFIXES = (".aligned", ".aligned.no_opN", ".snt", ".snt.tok", ".snt.deps", ".snt.IllinoisNER")


def texts(
    block: str, placement: Placement, parse: Sequence[Sequence[str]] | None, notes: set[str]
) -> list[str]:
    """For each of `SUFFIXES`. With no CoNLL-U rows, each token is headed by the one before."""
    line = sentence_lines(for_jamr(placement, notes))[1]
    tokens = line.split(" ")
    facts = [("X", "X", str(k), "dep" if k else "root") for k in range(len(tokens))]
    if parse:
        headed = all(row[6].isdecimal() and int(row[6]) <= len(parse) for row in parse)
        if not headed:
            notes.add("JAMR needs a head for every word, so parses that lack one get placeholders")
        facts = [
            (
                row[3],
                row[3] if row[4] == "_" else row[4],
                *((row[6], row[7]) if headed else own[2:]),
            )
            for row, own in zip(parse, facts)
        ]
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
