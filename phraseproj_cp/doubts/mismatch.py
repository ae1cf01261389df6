"""Signs that the files do not belong together, from the lengths of a chunk's sentences."""

from collections.abc import Sequence

import numpy as np

from phraseproj_cp.data.sentence import Sentence, stray_link
from phraseproj_cp.kernels.arrays import Doubles, Flags, Ids, Table

_FEWEST = 20  # sentences, below which lengths tell nothing
_WINDOW = 80
_FURTHEST = 20  # lines of shift that are tried
_SURE = 4  # standard errors, as forty shifts are tried
_RELATED, _UNRELATED = 0.5, 0.3  # correlations


def _correlations(a: Table, b: Table) -> Doubles:
    """Of each row. One whose values are all alike shows no fault."""
    x, y = a - a.mean(axis=1, keepdims=True), b - b.mean(axis=1, keepdims=True)
    spread = np.sqrt((x * x).sum(axis=1) * (y * y).sum(axis=1))
    return np.divide((x * y).sum(axis=1), spread, np.ones(len(a)), where=spread > 0)


def _fit(lengths: Ids, others: Ids) -> tuple[Flags, Doubles]:
    """Whether `others` follow `lengths` better when shifted; and their correlation unshifted."""
    fit = _correlations(lengths, others)
    ahead = _correlations(lengths[:, :-1], others[:, 1:])
    behind = _correlations(lengths[:, 1:], others[:, :-1])
    return np.maximum(ahead, behind) > np.maximum(_RELATED, fit + 0.2), fit


def suspicions(sentences: Sequence[Sentence], first: int, of_translation: bool) -> dict[str, str]:
    """Warnings by kind, for sentences that start at number `first`."""
    if len(sentences) < _FEWEST:
        return {}
    size = min(_WINDOW, len(sentences))
    starts = np.append(np.arange(0, len(sentences) - size, size // 2), len(sentences) - size)
    windows = starts[:, None] + np.arange(size)
    lengths = np.array([len(sentence[0]) for sentence in sentences])[windows]
    signs = []
    if of_translation:
        shifted, fit = _fit(lengths, np.array([len(s[2]) for s in sentences])[windows])
        unrelated = (fit < _UNRELATED) & (lengths.max(axis=1) > 2 * lengths.min(axis=1) + 4)
        signs += [
            (
                "translation",
                unrelated,
                "the translation seems not to match {}: the lengths are unrelated",
            ),
            ("translation", shifted, "the translation looks shifted by a line {}"),
        ]
    if sentences[0].links is not None:
        reach = np.array([max(s[3])[0] if s[3] else 0 for s in sentences])[windows]
        signs.append(("links", _fit(lengths, reach)[0], "the links look shifted by a line {}"))
    return {
        kind: text.format(f"near sentences {first + at[0]:,} to {first + at[-1] + size - 1:,}")
        for kind, flags, text in signs
        if (at := starts[flags].tolist())
    }


def shift(sentences: Sequence[Sentence]) -> int:
    """How many lines later than its own each sentence's translation stands, if the lengths tell."""
    a, b = (np.log([len("".join(s[side])) + 8 for s in sentences]) for side in (0, 2))  # type: ignore[arg-type]
    reach = min(_FURTHEST, len(a) - _FEWEST // 2)
    fits = {}
    for step in range(1, reach + 1):
        for sign, x, y in ((1, a[:-step], b[step:]), (-1, a[step:], b[:-step])):
            if x.std() and y.std():  # Fisher's z, in standard errors
                fit = min(float(_correlations(x[None], y[None])[0]), 0.999)
                fits[sign * step] = np.arctanh(fit) * (len(x) - 3) ** 0.5 * (fit > _RELATED)
    return max(fits, key=fits.__getitem__) if max(fits.values(), default=0) > _SURE else 0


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
