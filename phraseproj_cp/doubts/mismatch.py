"""Signs that the files do not belong together, from the lengths of a chunk's sentences."""

from collections.abc import Sequence

import numpy as np

from phraseproj_cp.data.sentence import Link, Sentence, stray_link
from phraseproj_cp.kernels.arrays import Doubles, Flags, Ids, Table

_FEWEST = 20  # sentences, below which lengths tell nothing
_WINDOW = 80
_FURTHEST = 20  # lines of shift that are tried
_SURE = 4  # standard errors, as forty shifts are tried
_RELATED = 0.5  # the least correlation of lengths that belong together
_UNRELATED = 0.3  # the most, of lengths that do not


def _correlations(first: Table, second: Table) -> Doubles:
    """The correlation of each two rows. A row whose values are all alike shows no fault: 1."""
    x = first - first.mean(axis=1, keepdims=True)
    y = second - second.mean(axis=1, keepdims=True)
    spread = np.sqrt((x * x).sum(axis=1) * (y * y).sum(axis=1))
    return np.divide((x * y).sum(axis=1), spread, np.ones(len(first)), where=spread > 0)


def _look_shifted(lengths: Ids, others: Ids) -> Flags:
    """For each row, whether `others` follow `lengths` clearly better when shifted by one."""
    in_step = _correlations(lengths, others)
    ahead = _correlations(lengths[:, :-1], others[:, 1:])
    behind = _correlations(lengths[:, 1:], others[:, :-1])
    return np.maximum(ahead, behind) > np.maximum(_RELATED, in_step + 0.2)


def suspicions(sentences: Sequence[Sentence], first: int, of_translation: bool) -> dict[str, str]:
    """Warnings about the `links` and, if asked for, the `translation`. `first` is a number."""
    if len(sentences) < _FEWEST:
        return {}
    size = min(_WINDOW, len(sentences))
    starts = np.append(np.arange(0, len(sentences) - size, size // 2), len(sentences) - size)
    windows = starts[:, None] + np.arange(size)
    lengths = np.array([len(sentence.tokens) for sentence in sentences])[windows]
    warnings = {}

    def warn(kind: str, is_suspect: Flags, text: str) -> None:
        if is_suspect.any():
            numbers = first + windows[is_suspect]
            warnings[kind] = text.format(f"near sentences {numbers.min():,} to {numbers.max():,}")

    if of_translation:
        others = np.array([len(sentence.translation) for sentence in sentences])[windows]
        lengths_vary = lengths.max(axis=1) > 2 * lengths.min(axis=1) + 4
        is_unrelated = (_correlations(lengths, others) < _UNRELATED) & lengths_vary
        warn(
            "translation",
            is_unrelated,
            "the translation seems not to match {}: the lengths are unrelated",
        )
        warn(
            "translation",
            _look_shifted(lengths, others),
            "the translation looks shifted by a line {}",
        )
    if sentences[0].links is not None:
        last_linked = [max(sentence.links)[0] if sentence.links else 0 for sentence in sentences]
        is_shifted = _look_shifted(lengths, np.array(last_linked)[windows])
        warn("links", is_shifted, "the links look shifted by a line {}")
    return warnings


def shift(sentences: Sequence[Sentence]) -> int:
    """How many lines later than its own each sentence's translation stands, if the lengths tell."""
    annotated = np.log([len("".join(sentence.tokens)) + 8 for sentence in sentences])
    translation = np.log([len("".join(sentence.translation)) + 8 for sentence in sentences])
    fits = {}
    for step in range(1, min(_FURTHEST, len(sentences) - _FEWEST // 2) + 1):
        fits[step] = _standard_errors(annotated[:-step], translation[step:])
        fits[-step] = _standard_errors(annotated[step:], translation[:-step])
    return max(fits, key=fits.__getitem__) if max(fits.values(), default=0) > _SURE else 0


def _standard_errors(first: Doubles, second: Doubles) -> float:
    """How surely two series are correlated, by Fisher's z; 0 unless they are well correlated."""
    if not (first.std() and second.std()):
        return 0
    correlation = min(float(_correlations(first[None], second[None])[0]), 0.999)
    return np.arctanh(correlation) * (len(first) - 3) ** 0.5 if correlation > _RELATED else 0


def link_fault(sentences: Sequence[Sentence]) -> str | None:
    """The one change, if there is one, that would bring all the links into range."""
    misfit = next((s for s in sentences if not _fit(s.links or (), s)), None)
    if misfit is None:
        return None
    if any(len(token.split()) > 1 for token in (*misfit.tokens, *misfit.translation)):
        return "a token there holds a space, such as a no-break one, that does not separate tokens"
    swapped = all(_fit([(j, i) for i, j in s.links or ()], s) for s in sentences)
    one_based = all(_fit([(i - 1, j - 1) for i, j in s.links or ()], s) for s in sentences)
    if len(sentences) > 1 and swapped != one_based:
        fault = "the two sides were swapped back" if swapped else "the indexes were zero-based"
        return f"the links of the {len(sentences)} sentences around it would all fit if {fault}"
    return None


def _fit(links: Sequence[Link], sentence: Sentence) -> bool:
    return not stray_link(links, len(sentence.tokens), len(sentence.translation))
