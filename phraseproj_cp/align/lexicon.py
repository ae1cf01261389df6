"""What the corpus teaches about words, and the alignment of sentences that follows from it."""

from typing import NamedTuple

import numpy as np

from phraseproj_cp.align.hmm import to_posteriors
from phraseproj_cp.align.words import NUMBER, Tokens
from phraseproj_cp.data.pieces import matrix
from phraseproj_cp.kernels.arrays import Doubles, Ids, Matrix, Table
from phraseproj_cp.kernels.compiled import kernel
from phraseproj_cp.kernels.hashing import find, hashed, keyed

# `believed` is 1 less its backoff, and `known` is how far other sentences show its translation.
WORD = keyed("believed log_empty common known")
# P(first word | second), and P(second | first), each without one sighting.
BIGRAM = keyed("follows leads")
# A lift is P(word | other word) / P(word). `forward` predicts the translation's word.
PAIR = keyed("forward backward held")


class Side(NamedTuple):
    words: Table
    bigrams: Table
    jumps: Doubles
    """Of the HMM that emits this language."""


class Lexicon(NamedTuple):
    annotated: Side
    translation: Side
    pairs: Table


class HashedLexicon:
    """A lexicon in hash tables."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._sides = [Side(hashed(s.words), hashed(s.bigrams), s.jumps) for s in lexicon[:2]]
        self._pairs = hashed(lexicon.pairs)

    def describe(self, side: int, tokens: Tokens, starts: Ids) -> None:
        """Fill in what is known of each token. `starts` are those of the sentences."""
        _describe(*self._sides[side][:2], tokens)
        firsts = starts[starts < len(tokens)]
        tokens["follows"][firsts] = tokens["leads"][firsts] = tokens["after_number"][firsts] = 0
        tokens["before_number"][firsts - 1] = 0

    def align(
        self, pieces: Table, a: Tokens, b: Tokens, evidence: Matrix, in_order: bool
    ) -> Matrix:
        """Forward, backward and held. `evidence` is log odds from elsewhere.

        Unless `in_order`, the first two are left as emissions.
        """
        found = np.empty((3, len(evidence)), np.float32)
        jumps = self._sides[0].jumps, self._sides[1].jumps
        _align(self._pairs, pieces, a, b, evidence, in_order, *jumps, *found)
        return found


@kernel
def _describe(words: Table, bigrams: Table, tokens: Tokens) -> None:
    for k, token in enumerate(tokens):
        before = tokens[k - 1]
        form, stem = find(words, token.form), find(words, token.stem)
        token.form_backoff, token.stem_backoff = 1 - form.believed, 1 - stem.believed
        token.empty, token.common = np.exp(form.log_empty), form.common
        token.known = (form.known + stem.known) / 2
        bigram = find(bigrams, before.form << 32 | token.form)
        token.follows, token.leads = bigram.follows, bigram.leads
        if before.numeric:
            token.after_number = find(bigrams, NUMBER << 32 | token.form).follows
        if token.numeric:
            before.before_number = find(bigrams, before.form << 32 | NUMBER).leads


@kernel
def _align(
    table: Table,
    pieces: Table,
    a: Tokens,
    b: Tokens,
    evidence: Matrix,
    in_order: bool,
    a_jumps: Doubles,
    b_jumps: Doubles,
    forward: Matrix,
    backward: Matrix,
    held: Matrix,
) -> None:
    """emit = exp(evidence) * geometric mean, over form and stem, of (pair's lift + backoff)."""
    for piece in pieces:
        n, m = piece.n, piece.m
        ahead, back = np.empty((m, n), np.float32), matrix(backward, piece)
        a_empty, b_empty = np.empty(n, np.float32), np.empty(m, np.float32)
        for i in range(n):
            for j in range(m):
                x, y, cell = a[piece.a + i], b[piece.b + j], piece.cell + i * m + j
                a_empty[i], b_empty[j] = x.empty, y.empty
                form, stem = find(table, x.form << 32 | y.form), find(table, x.stem << 32 | y.stem)
                one = np.sqrt((form.forward + x.form_backoff) * (stem.forward + x.stem_backoff))
                two = np.sqrt((form.backward + y.form_backoff) * (stem.backward + y.stem_backoff))
                lift = (form.held + stem.held) / 2
                held[cell] = np.log(lift) if lift > 1 else 0
                boost = np.exp(evidence[cell]) if evidence[cell] else np.float32(1)
                ahead[j, i], back[i, j] = one * boost, two * boost
        if in_order:
            to_posteriors(ahead, b_empty, b_jumps, b_jumps[:0])
            to_posteriors(back, a_empty, a_jumps, a_jumps[:0])
        for i in range(n):
            for j in range(m):
                forward[piece.cell + i * m + j] = ahead[j, i]
