"""Signs that the files do not belong together, from the lengths of a chunk's sentences."""

from collections.abc import Sequence
from statistics import StatisticsError, correlation

from phraseproj_cp.sentence import Sentence, stray_link

_FEWEST = 20  # sentences, below which lengths tell nothing
_ENOUGH = 80
_RELATED = 0.5


def _fit(lengths: Sequence[int], others: Sequence[int]) -> tuple[int, float]:
    """The shift by which `others` best follows `lengths`, and their correlation as they stand."""
    try:
        fits = {
            0: correlation(lengths, others),
            1: correlation(lengths[:-1], others[1:]),
            -1: correlation(lengths[1:], others[:-1]),
        }
    except StatisticsError:  # all of one length
        return 0, 1.0
    best = max(fits, key=fits.__getitem__)
    return (best if fits[best] > max(_RELATED, fits[0] + 0.2) else 0), fits[0]


def suspicions(sentences: Sequence[Sentence], first: int) -> dict[str, str]:
    """Warnings by kind, for sentences that start at number `first`."""
    if len(sentences) < _FEWEST:
        return {}
    found = {}
    where = f"near sentences {first:,} to {first + len(sentences) - 1:,}"
    sentences = sentences[-_ENOUGH:]  # a shift, once there, lasts
    lengths = [len(sentence.tokens) for sentence in sentences]
    varied = max(lengths) > 2 * min(lengths) + 4
    shift, fit = _fit(lengths, [len(sentence.translation) for sentence in sentences])
    if shift:
        found["translation"] = f"the translation looks shifted by a line {where}"
    elif varied and fit < 0.3:
        found["translation"] = (
            f"the translation seems not to match {where}: the lengths are unrelated"
        )
    if sentences[0].links is not None:
        reach = [max(sentence.links)[0] if sentence.links else 0 for sentence in sentences]
        if _fit(lengths, reach)[0]:
            found["links"] = f"the links look shifted by a line {where}"
    return found


def link_fault(sentences: Sequence[Sentence]) -> str | None:
    """The one change, if there is one, that would bring all the links into range."""
    cases = [(s.links or (), len(s.tokens), len(s.translation)) for s in sentences]
    misfits = [sentence for sentence, case in zip(sentences, cases) if stray_link(*case)]
    if not misfits:
        return None
    if any(len(token.split()) > 1 for token in (*misfits[0].tokens, *misfits[0].translation)):
        return "a token there holds a space, such as a no-break one, that does not separate tokens"
    swapped = not any(stray_link(links, m, n) for links, n, m in cases)
    one_based = not any(stray_link([(i - 1, j - 1) for i, j in k], n, m) for k, n, m in cases)
    if len(cases) > 1 and swapped != one_based:
        fault = "the two sides were swapped back" if swapped else "the indexes were zero-based"
        return f"the links of the {len(cases)} sentences around it would all fit if {fault}"
    return None
