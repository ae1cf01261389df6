"""What the corpus teaches about words, and the alignment of sentences that follows from it."""

from typing import Annotated, NamedTuple

import numpy as np

from phraseproj_cp.core.batch import Batch
from phraseproj_cp.core.kernels.arrays import ArrayOf, Doubles, Floats, Ids, Table
from phraseproj_cp.core.kernels.compiled import kernel
from phraseproj_cp.core.kernels.hashing import find, hashed, keyed
from phraseproj_cp.core.segments import Segments, cell_at, matrix
from phraseproj_cp.model.align.em import Jumps
from phraseproj_cp.model.align.hmm import to_posteriors
from phraseproj_cp.model.align.words import NUMBER, Sides, Tokens

# The names of these fields are keys of the saved lexicon. `words.TOKEN` defines most of them.
WORD = keyed(
    "believed",  # 1 less the backoff, so that an unknown word's is 1
    "log_empty",
    "common",
    "known",
)
BIGRAM = keyed("follows", "leads")  # each with one sighting left out
PAIR = keyed(
    "forward",  # the lifts of `em.LIFT`
    "backward",
    "held",  # their geometric mean, with one sighting held out
)
WordTable = Annotated[Table, ArrayOf(WORD)]
Bigrams = Annotated[Table, ArrayOf(BIGRAM)]
PairTable = Annotated[Table, ArrayOf(PAIR)]


class Side(NamedTuple):
    """What is known of one language."""

    words: WordTable
    bigrams: Bigrams
    jumps: Doubles
    """Of the HMM that emits this language."""


class Lexicon(NamedTuple):
    annotated: Side
    translation: Side
    pairs: PairTable


class CellScores(NamedTuple):
    """What the lexicon says of each cell. `Alignment` defines the three."""

    forward: Floats
    backward: Floats
    held_out: Floats


class HashedLexicon:
    """A lexicon in hash tables."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._annotated = _hashed_side(lexicon.annotated)
        self._translation = _hashed_side(lexicon.translation)
        self._pairs = hashed(lexicon.pairs)

    def describe(self, batch: Batch, sides: Sides) -> None:
        """Fill in what is known of each token of the batch."""
        _describe_side(self._annotated, sides.annotated, batch.annotated)
        _describe_side(self._translation, sides.translation, batch.translation)

    def align(
        self, segments: Segments, sides: Sides, outside_log_odds: Floats, in_order: bool
    ) -> CellScores:
        """Score each cell. Unless `in_order`, the two directions are left as emissions."""
        scores = CellScores(*np.empty((3, len(outside_log_odds)), np.float32))
        jumps = Jumps(self._annotated.jumps, self._translation.jumps)
        _align(self._pairs, jumps, segments, sides, outside_log_odds, in_order, scores)
        return scores


def _hashed_side(side: Side) -> Side:
    return Side(hashed(side.words), hashed(side.bigrams), side.jumps)


def _describe_side(side: Side, tokens: Tokens, sentence_starts: Ids) -> None:
    _describe(side.words, side.bigrams, tokens)
    # No bigram runs from one sentence into the next.
    firsts = sentence_starts[sentence_starts < len(tokens)]
    for name in ("follows", "leads", "after_number"):
        tokens[name][firsts] = 0
    tokens["before_number"][firsts - 1] = 0


@kernel
def _describe(words: WordTable, bigrams: Bigrams, tokens: Tokens) -> None:
    for k, token in enumerate(tokens):
        previous = tokens[k - 1]
        form, stem = find(words, token.form), find(words, token.stem)
        token.form_backoff = 1 - form.believed
        token.stem_backoff = 1 - stem.believed
        token.empty = np.exp(form.log_empty)
        token.common = form.common
        token.known = (form.known + stem.known) / 2
        bigram = find(bigrams, previous.form << 32 | token.form)
        token.follows = bigram.follows
        token.leads = bigram.leads
        if previous.numeric:
            token.after_number = find(bigrams, NUMBER << 32 | token.form).follows
        if token.numeric:
            previous.before_number = find(bigrams, previous.form << 32 | NUMBER).leads


@kernel
def _align(
    pairs: PairTable,
    jumps: Jumps,
    segments: Segments,
    sides: Sides,
    outside_log_odds: Floats,
    in_order: bool,
    scores: CellScores,
) -> None:
    """Fill `scores`.

    emission = outside odds * geometric mean, over form and stem, of (the pair's lift + backoff)
    """
    annotated, translation = sides
    all_forward, all_backward, held_out = scores
    no_jump_counts = np.empty(0)
    for segment in segments:
        rows, columns = segment.rows, segment.columns
        forward = np.empty((columns, rows), np.float32)
        backward = matrix(all_backward, segment)
        row_empty, column_empty = np.empty(rows, np.float32), np.empty(columns, np.float32)
        for i in range(rows):
            word = annotated[segment.first_row + i]
            row_empty[i] = word.empty
            for j in range(columns):
                other, cell = translation[segment.first_column + j], cell_at(segment, i, j)
                column_empty[j] = other.empty
                form = find(pairs, word.form << 32 | other.form)
                stem = find(pairs, word.stem << 32 | other.stem)
                forward_lift = (form.forward + word.form_backoff) * (
                    stem.forward + word.stem_backoff
                )
                backward_lift = (form.backward + other.form_backoff) * (
                    stem.backward + other.stem_backoff
                )
                held_out_lift = (form.held + stem.held) / 2
                held_out[cell] = np.log(held_out_lift) if held_out_lift > 1 else 0
                odds = np.exp(outside_log_odds[cell]) if outside_log_odds[cell] else np.float32(1)
                forward[j, i] = np.sqrt(forward_lift) * odds
                backward[i, j] = np.sqrt(backward_lift) * odds
        if in_order:
            to_posteriors(forward, column_empty, jumps.translation, no_jump_counts)
            to_posteriors(backward, row_empty, jumps.annotated, no_jump_counts)
        for i in range(rows):
            for j in range(columns):
                all_forward[cell_at(segment, i, j)] = forward[j, i]
