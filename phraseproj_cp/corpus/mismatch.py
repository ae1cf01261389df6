"""Signs that the files do not belong together, from the lengths of a chunk's sentences."""

from collections.abc import Callable, Sequence

import numpy as np

from phraseproj_cp.core.kernels.arrays import Doubles, Flags, Ids, Table
from phraseproj_cp.core.sentence import Link, Sentence, stray_link
from phraseproj_cp.translation.checks import order

_FEWEST = 20  # sentences, below which lengths tell nothing
_SMALL = 30  # sentences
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
    """For each row, whether `others` surely follow `lengths` better when shifted by one."""
    in_step = _correlations(lengths, others)
    ahead = _correlations(lengths[:, :-1], others[:, 1:])
    behind = _correlations(lengths[:, 1:], others[:, :-1])
    least = max(_RELATED, np.tanh(_SURE / (lengths.shape[1] - 3) ** 0.5))
    return np.maximum(ahead, behind) > np.maximum(least, in_step + 0.2)


def _look_unrelated(lengths: Ids, others: Ids) -> Flags:
    lengths_vary = lengths.max(axis=1) > 2 * lengths.min(axis=1) + 4
    return (_correlations(lengths, others) < _UNRELATED) & lengths_vary


def _in_windows(
    test: Callable[[Ids, Ids], Flags], sentences: Sequence[Sentence], others: Sequence[int]
) -> Flags:
    """Which sentences are in a window in which their lengths and `others` meet the test."""
    is_suspect = np.zeros(len(sentences), np.bool_)
    if len(sentences) >= _FEWEST:
        size = min(_WINDOW, len(sentences))
        starts = np.append(np.arange(0, len(sentences) - size, size // 2), len(sentences) - size)
        windows = starts[:, None] + np.arange(size)
        lengths = np.array([len(s.tokens) - s.context.added for s in sentences])
        is_suspect[windows[test(lengths[windows], np.array(others)[windows])]] = True
    return is_suspect


def misplaced(sentences: Sequence[Sentence]) -> Flags:
    """Which translations belong to other sentences, where no lexicon can tell.

    Links that fit are a sign that the pairs belong together, so then only a sure shift counts.
    """
    lengths = [len(sentence.translation) for sentence in sentences]
    is_misplaced = _in_windows(_look_shifted, sentences, lengths)
    if any(sentence.link_sets for sentence in sentences):
        return is_misplaced
    numbers = [k for k, sentence in enumerate(sentences) if any(sentence.translation)]
    filled = [sentences[k] for k in numbers]
    is_misplaced[numbers] |= _in_windows(_look_unrelated, filled, [lengths[k] for k in numbers])
    texts = [" ".join(s.tokens[: len(s.tokens) - s.context.added]) for s in filled]
    shifted = order.shifted(texts, [" ".join(sentence.translation) for sentence in filled])
    if shifted and len(sentences) < _SMALL:  # too few to tell where the shift starts
        is_misplaced[:] = True
    is_misplaced[[numbers[k] for k in shifted]] = True
    return is_misplaced


def shifted_links(sentences: Sequence[Sentence], first: int) -> str | None:
    """Where the links belong to their neighbours' sentences, in words. `first` is a number."""
    if not sentences or sentences[0].links is None:
        return None
    last_linked = [max(sentence.links)[0] if sentence.links else 0 for sentence in sentences]
    numbers = first + np.flatnonzero(_in_windows(_look_shifted, sentences, last_linked))
    if not len(numbers):
        return None
    return f"the links look shifted by a line near sentences {numbers[0]:,} to {numbers[-1]:,}"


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
    """The one change to all the links, if there is one, that would bring them into range."""
    if len(sentences) < 2 or all(_fit(s.links or (), s) for s in sentences):
        return None
    swapped = all(_fit([(j, i) for i, j in s.links or ()], s) for s in sentences)
    one_based = all(_fit([(i - 1, j - 1) for i, j in s.links or ()], s) for s in sentences)
    if swapped == one_based:
        return None
    fault = "the two sides were swapped back" if swapped else "the indexes were zero-based"
    return f"the links of the {len(sentences)} sentences around it would all fit if {fault}"


def hidden_space(sentences: Sequence[Sentence]) -> str | None:
    """Why the first links that are out of range are so, if a token there holds a space."""
    misfit = next((s for s in sentences if not _fit(s.links or (), s)), None)
    if misfit and any(len(token.split()) > 1 for token in (*misfit.tokens, *misfit.translation)):
        return "a token there holds a space, such as a no-break one, that does not separate tokens"
    return None


def _fit(links: Sequence[Link], sentence: Sentence) -> bool:
    return not stray_link(links, len(sentence.tokens), len(sentence.translation))
