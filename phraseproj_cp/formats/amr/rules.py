"""Aligning a graph that has no alignments to its English sentence, with amrlib's rules."""

from collections.abc import Sequence
from functools import cache
from types import ModuleType

from phraseproj_cp.core.errors import InputError, import_extra
from phraseproj_cp.core.sentence import Phrase
from phraseproj_cp.formats.amr.graph import Node
from phraseproj_cp.formats.amr.grouping import grouped
from phraseproj_cp.formats.amr.phrases import from_node_spans


@cache
def libraries() -> tuple[ModuleType, ModuleType]:
    purpose = "the graphs have no '# ::alignments' lines, and aligning them"
    rules = import_extra("amrlib.alignments.rbw_aligner", "amr", purpose)
    return rules, import_extra("simplemma", "amr", purpose)


def align(graph: Sequence[Node], tokens: Sequence[str]) -> list[Phrase]:
    import penman

    rules, simplemma = libraries()
    nodes = [node for node in graph if node.kind != "mention"]
    # The aligner picks a token for each triple. It gets one triple per node, under its address,
    # because what it would write for the graph itself follows a layout of its own.
    triples = [
        (n.address, ":instance", n.concept)
        if n.kind == "concept"
        else (n.address, n.role, n.concept)
        for n in nodes
    ]
    if not tokens:
        return []
    graph_of_nodes = penman.Graph([(f"node {at}", role, value) for at, role, value in triples])
    # Its reader of number words fails on some, such as million-thousand.
    words = [token.replace("-", "_") if _breaks_numbers(token) else token for token in tokens]
    try:
        lemmas = [simplemma.lemmatize(word, "en") if word else word for word in words]
        aligner = type("Matcher", (rules.RBWAligner,), _ONLY_MATCH)(graph_of_nodes, words, lemmas)
    except Exception as error:  # the library has no error type of its own
        raise InputError(
            f"amrlib's rules fail on this sentence ({error!r}). Give it an '# ::alignments' line, "
            "or pass --skip-invalid"
        ) from None
    spans = {
        match.triple[0].removeprefix("node "): (position, position + 1)
        for position, match in enumerate(aligner.alignments)
        if match is not None and match.is_concept()
    }
    return from_node_spans(grouped(nodes, spans))


def _breaks_numbers(token: str) -> bool:
    """Whether amrlib's reader of number words would fail on this token."""
    if "-" not in token:
        return False
    from word2number.w2n import word_to_num

    try:
        word_to_num(token)
    except IndexError:
        return True
    except ValueError:  # no number, which amrlib expects
        pass
    return False


_ONLY_MATCH = dict.fromkeys(("add_surface_alignments", "add_alignment_string"), lambda *_: None)
