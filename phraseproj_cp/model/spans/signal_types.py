"""The signals from which a span is scored, each defined by its name.

The names are keys of `core/kernels/networks.json` and of saved lexicons. `Alignment` defines
`forward`, `backward`, `held_out`, `spelling`, `votes`, `similar` and `cosine`, and `words.TOKEN`
the fields of a token.

To add a signal, name it here, set it in `signals.py`, and fit the networks again.
"""

from typing import Annotated

from phraseproj_cp.core.kernels.arrays import ArrayOf, Table, floats, integers, record_type

# A span has four tokens with signals: two at its edges, and two just beyond them.
ROLES = ("before", "first", "last", "after")

# Of a translation token, as one phrase sees it.
OF_TOKEN = record_type(
    *floats(
        "present",  # 1; beyond the sentence's ends there is no token, and all signals are 0
        "anchored",  # a logarithm of the mean of the next two
        "forward",  # the sum of `forward` over the phrase's tokens
        "backward",  # the sum of `backward` over them
        "held",  # the greatest `held_out` with one of them
        "claimed",  # the sum of `backward` over the annotated tokens outside the phrase
        "spelt",  # the greatest `spelling` with one of the phrase's tokens
        "vote",  # the greatest of `votes`
        "similar",  # the sum of `similar` over the phrase's tokens
        "similar_elsewhere",  # the same over the other annotated tokens
        "cosine",  # the greatest `cosine`
        "first_word",  # the probability of a link with the phrase's first token
        "last_word",  # with its last
        "word_before",  # with the token before the phrase
        "word_after",  # with the token after it
        "common",  # a field of the token
        "empty",  # the logarithm of that field
        "punctuation",  # a field of the token
        "capital",  # that field, unless the token starts its segment
        "opens",  # the odds, by the boundary counts, that a span starts on this word
        "closes",  # that one ends on it
        "label_opens",  # that one of this label starts on it
        "label_closes",  # that one of this label ends on it
        "follows",  # a field of the token
        "leads",  # a field of the token
        "next_follows",  # the next token's `follows`
        "next_leads",  # the next token's `leads`
        "numeric",  # a field of the token
        "bracket",  # a field of the token
        "joins",  # a field of the token
        "stop",  # a field of the token
        "unit_after",  # `after_number` of an unclaimed word of a script without spaces, as 年 is
        "unit_before",  # `before_number` of such a word, as 第 is
    )
)

OF_SPAN = record_type(
    *floats(
        "omitted",  # 1 for the choice of no span, whose other signals are 0
        "single",  # 1 if it has one token
        "longer",  # the log ratio of its tokens to the phrase's, if that is positive
        "shorter",  # the same, if it is negative
        "more_letters",  # the log ratio of its letters to those expected, if that is positive
        "fewer_letters",  # the same, if it is negative
        "span_held",  # the sum of its tokens' `held`, for each token of the phrase
        "span_claimed",  # the sum of its tokens' `claimed`
        "unexplained",  # how many of its tokens no annotated token is expected to come from
        "span_similar",  # the sum of its tokens' `similar`, for each token of the phrase
        "missed_backward",  # the sum of `backward` over the tokens outside it
        "copy",  # 1 if it has the phrase's letters
        "abbreviation",  # 1 if one side is a word in capitals, and the other capitalised words
        "unbalanced",  # 1 if it leaves other brackets open than the phrase does
        "more_marks",  # by how many its punctuation marks and the phrase's differ, up to 2
        "more_stops",  # how many more stops it has than the phrase, up to 2
        "link_hull",  # `trust`, if it runs from the first to the last of the given links
    )
)

OF_PHRASE = record_type(
    *floats(
        "bias",  # 1
        "size",  # the logarithm of the number of its tokens
        "first_empty",  # the logarithm of its first token's `empty`
        "last_empty",  # of its last token's
        "capitals",  # the share of its tokens that start with a capital
        "phrase_known",  # the mean of its tokens' `known`
        "match",  # the most that both directions agree on one translation token
        "best_held",  # the greatest `held` of a translation token
        "best_spelt",  # the greatest `spelt`
        "trust",  # the greatest `vote`
        "encoded",  # 1 if the encoder saw its segment
        "first_numeric",  # a field of its first token
        "last_numeric",  # of its last
        "first_bracket",  # of its first
        "last_bracket",  # of its last
    )
)

# A phrase to be scored.
UNIT = record_type(
    *integers(
        "segment",  # or -1, if it is left unscored
        "start",
        "end",
        "first_link",
        "end_link",
        "label",  # as a key
        "text",  # a key of its words, which `fill_signals` sets
    )
)

# A candidate, whose positions count within the segment. A unit's last one has the end 0, and stands
# for leaving it out. Each role has a row of the token signals, of which row 0 is for no token.
SPAN = record_type(
    *integers("text"),
    *((name, "i4") for name in ("unit", "start", "end", "start_linked", "end_linked", *ROLES)),
    align=True,
)

TokenSignals = Annotated[Table, ArrayOf(OF_TOKEN)]
SpanSignals = Annotated[Table, ArrayOf(OF_SPAN)]
PhraseSignals = Annotated[Table, ArrayOf(OF_PHRASE)]
UnitRows = Annotated[Table, ArrayOf(UNIT)]
SpanRows = Annotated[Table, ArrayOf(SPAN)]
