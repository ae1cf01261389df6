"""The signals from which a span is scored. docs/method.md defines them."""

from typing import Any, NamedTuple

import numpy as np

from phraseproj_cp.kernels.arrays import Ids, Matrix, Table, row
from phraseproj_cp.kernels.compiled import inlined, inner, kernel
from phraseproj_cp.kernels.hashing import mix
from phraseproj_cp.kernels.network import named
from phraseproj_cp.spans.habits import CLOSES, OPENS, edge_odds

# Of a translation token, as one phrase sees it. A span has four: two at its edges, two beyond them.
OF_TOKEN = named(
    "present anchored forward backward held claimed spelt vote "
    "similar similar_elsewhere cosine first_word last_word word_before word_after "
    "common empty punctuation capital opens closes label_opens label_closes "
    "follows leads next_follows next_leads "
    "numeric bracket joins stop unit_after unit_before"
)
OF_SPAN = named(
    "omitted single longer shorter more_letters fewer_letters span_held "
    "span_claimed unexplained span_similar missed_backward "
    "copy abbreviation unbalanced more_marks more_stops link_hull"
)
OF_PHRASE = named(
    "bias size first_empty last_empty capitals phrase_known "
    "match best_held best_spelt trust encoded "
    "first_numeric last_numeric first_bracket last_bracket"
)

UNIT = row("piece start end first_link end_link label text")  # `text` is filled in here
# Positions count within the piece. A unit's spans end with one for leaving it out, whose end is 0.
# `before` to `after` are rows of token signals, of which row 0 is for no token.
SPAN = np.dtype(
    [
        ("text", "i8"),
        *((n, "i4") for n in ("unit", "start", "end", "start_linked", "end_linked")),
        *((n, "i4") for n in ("before", "first", "last", "after")),
    ],
    align=True,
)
# Over the tokens up to a position.
_SUMS = named("held claimed unexplained similar backward letters brackets marks stops")

ROLES = ("before", "first", "last", "after")
SPARE_ENDPOINTS = 5  # tried beyond the phrase's own length
MAX_ENDPOINTS = 40  # apart from linked tokens, which are always tried
_NEIGHBOURLY = 0.1  # the share of a token's appeal that those beside it get
_LEAST_AFFINITY = 0.02
_SMOOTHING_LETTERS = 21.0  # added to both sides, so that a short sentence has no extreme ratio
_NATS = 4  # lifts and cosines are divided by this, so that every signal is about 1 or less


class Signals(NamedTuple):
    """Of `some` of a scorer's units."""

    some: slice
    units: Table
    spans: Table
    of_spans: Matrix
    of_tokens: Matrix
    of_phrases: Matrix


@kernel
def signals(
    units: Table,
    links: Ids,
    seen: Any,
    habits: Table,
    spans: Table,
    of_spans: Table,
    of_tokens: Table,
    of_phrases: Table,
) -> tuple[int, int]:
    """Fill the last four, which start as zeros, and give the number of spans and of tokens.

    `seen` is the `Alignment`. Sums over a span are differences of prefix sums.
    """
    widest = 1
    for unit in units:
        if unit.piece >= 0:
            widest = max(widest, seen.pieces[unit.piece].m, unit.end - unit.start)
    views, sums = np.zeros(widest, OF_TOKEN), np.zeros(widest + 1, _SUMS)
    totals, scratch = np.zeros((2, widest), np.float32), np.zeros(widest)
    linked, ends = np.zeros(widest, np.int32), np.zeros(widest, np.int64)
    rows = np.zeros(widest + 2, np.int32)  # of each position, from -1 on
    at, tokens, summed, ratio = 0, 1, -1, 1.0
    for number in range(len(units)):
        unit, own = units[number], of_phrases[number]
        if unit.piece >= 0:
            piece = seen.pieces[unit.piece]
            if summed != unit.piece:
                summed = unit.piece
                ratio = _of_piece(seen, piece, totals)
            own.bias, own.encoded = 1, seen.encoded[unit.piece]
            _view(seen, piece, unit, totals, views, sums, own)
            _of_phrase(seen.annotated, unit, own)
            linked[: piece.m] = 0
            for link in range(unit.first_link, unit.end_link):
                j = (links[link] & 0xFFFFFFFF) - piece.b
                assert 0 <= j < piece.m  # compiled code checks no bounds itself
                linked[j] = 1
            b = seen.translation[piece.b : piece.b + piece.m]
            count = _endpoints(views, b, own, unit.end - unit.start, linked, scratch, ends)
            assert at + count * (count + 1) // 2 < len(spans)
            rows[: piece.m + 2] = 0
            for end in ends[:count]:
                for j in range(max(end - 1, 0), min(end + 2, piece.m)):
                    if not rows[j + 1]:
                        rows[j + 1], of_tokens[tokens] = tokens, views[j]
                        _of_token(seen, piece, unit, j, habits, of_tokens[tokens])
                        tokens += 1
            first = at
            for x in range(count):
                for y in range(x, count):
                    span, u, v = spans[at], ends[x], ends[y]
                    span.unit, span.start, span.end = number, u, v + 1
                    span.start_linked, span.end_linked = linked[u], linked[v]
                    span.before, span.first = rows[u], rows[u + 1]
                    span.last, span.after = rows[v + 1], rows[v + 2]
                    at += 1
            a = seen.annotated[unit.start : unit.end]
            _of_spans(a, b, unit, ratio, sums, spans[first:at], of_spans[first:at])
            if own.trust:
                _of_links(views[: piece.m], own.trust, spans[first:at], of_spans[first:at])
        spans[at].unit, of_spans[at].omitted = number, 1
        at += 1
    return at, tokens


@inner
def _of_piece(seen: Any, piece: Any, totals: Table) -> float:
    """Fill in the totals of the columns, and give the ratio of the two sides' letters."""
    totals[:, : piece.m] = 0
    a_letters = b_letters = _SMOOTHING_LETTERS
    for i in range(piece.n):
        a_letters += seen.annotated[piece.a + i].letters
        for j in range(piece.m):
            totals[0, j] += seen.backward[piece.cell + i * piece.m + j]
            totals[1, j] += seen.similar[piece.cell + i * piece.m + j]
    for j in range(piece.m):
        b_letters += seen.translation[piece.b + j].letters
    return b_letters / a_letters


@inner
def _view(
    seen: Any, piece: Any, unit: Any, totals: Table, views: Table, sums: Table, own: Any
) -> None:
    """The signals that every token needs, and their prefix sums."""
    for j in range(piece.m):
        ahead = back = both = soft = held = spelt = vote = cosine = np.float32(0)
        for i in range(unit.start - piece.a, unit.end - piece.a):
            cell = piece.cell + i * piece.m + j
            ahead += seen.forward[cell]
            back += seen.backward[cell]
            both += seen.forward[cell] * seen.backward[cell]
            soft += seen.similar[cell]
            held = max(held, seen.held[cell])
            spelt, vote = max(spelt, seen.spelt[cell]), max(vote, seen.votes[cell])
            cosine = max(cosine, seen.cosine[cell])
        f, token = views[j], seen.translation[piece.b + j]
        f.forward, f.backward, f.similar = ahead, min(back, 1), min(soft, 1)
        f.held, f.cosine = held / _NATS, cosine / _NATS
        f.claimed = min(totals[0, j] - back, 1)
        f.similar_elsewhere, f.spelt, f.vote = min(totals[1, j] - soft, 1), spelt, vote
        own.match, own.trust = max(own.match, both), max(own.trust, vote)
        own.best_held, own.best_spelt = max(own.best_held, f.held), max(own.best_spelt, spelt)
        old, new = sums[j], sums[j + 1]
        new.held = old.held + f.held
        new.claimed, new.similar = old.claimed + f.claimed, old.similar + f.similar
        new.unexplained = old.unexplained + max(1 - totals[0, j], 0)
        new.backward = old.backward + back
        new.letters, new.brackets = old.letters + token.letters, old.brackets + token.bracket
        new.marks, new.stops = old.marks + token.punctuation, old.stops + token.stop


@inner
def _of_phrase(tokens: Table, unit: Any, own: Any) -> None:
    first, last, size = tokens[unit.start], tokens[unit.end - 1], unit.end - unit.start
    own.size = np.log(size)
    own.first_empty, own.last_empty = np.log(first.empty), np.log(last.empty)
    own.first_numeric, own.last_numeric = first.numeric, last.numeric
    own.first_bracket, own.last_bracket = first.bracket, last.bracket
    for token in tokens[unit.start : unit.end]:
        own.capitals += token.capital / size
        own.phrase_known += token.known / size


@inner
def _endpoints(
    views: Table, b: Table, own: Any, size: int, linked: Ids, appeal: Table, ends: Ids
) -> int:
    """Every linked token, and those that appeal most or stand beside one that does."""
    m = len(b)
    for j in range(m):
        f = views[j]
        appeal[j] = (f.forward + f.backward + f.similar + f.spelt / 2 + f.held / 4) / 2
        appeal[j] += _NEIGHBOURLY * own.capitals * b[j].capitals
    before = 0.0
    for j in range(m):
        itself = appeal[j]
        appeal[j] += _NEIGHBOURLY * max(before, appeal[j + 1] if j + 1 < m else 0.0)
        before = itself
    for _ in range(min(m, size + SPARE_ENDPOINTS, MAX_ENDPOINTS)):
        best = 0
        for j in range(m):
            if appeal[j] > appeal[best]:
                best = j
        appeal[best] = -1.0
    count = 0
    for j in range(m):
        if linked[j] or appeal[j] < 0:
            ends[count] = j
            count += 1
    return count


@inlined
def _link(seen: Any, piece: Any, token: int, j: int) -> float:
    cell = piece.cell + (token - piece.a) * piece.m + j
    inside = piece.a <= token < piece.a + piece.n
    return (seen.forward[cell] + seen.backward[cell]) / 2 if inside else 0.0


@inner
def _of_token(seen: Any, piece: Any, unit: Any, j: int, habits: Table, f: Any) -> None:
    """The signals that only a token at or beside an endpoint needs."""
    token = seen.translation[piece.b + j]
    f.present = 1
    f.anchored = np.log(1 + (f.forward + f.backward) / 2 / _LEAST_AFFINITY) / _NATS
    f.first_word, f.last_word = (
        _link(seen, piece, unit.start, j),
        _link(seen, piece, unit.end - 1, j),
    )
    f.word_before, f.word_after = (
        _link(seen, piece, unit.start - 1, j),
        _link(seen, piece, unit.end, j),
    )
    f.common, f.empty = token.common / 2, np.log(token.empty)
    f.punctuation, f.capital = token.punctuation, token.capital * (j > 0)
    f.opens, f.closes = edge_odds(habits, OPENS, token.form), edge_odds(habits, CLOSES, token.form)
    f.label_opens = edge_odds(habits, mix(OPENS, unit.label), token.form)
    f.label_closes = edge_odds(habits, mix(CLOSES, unit.label), token.form)
    f.follows, f.leads = token.follows, token.leads
    f.numeric, f.bracket, f.joins, f.stop = token.numeric, token.bracket, token.joins, token.stop
    free = token.unspaced * (1 - f.claimed)  # a word of such a script that nothing else explains
    f.unit_after, f.unit_before = free * token.after_number, free * token.before_number
    if j + 1 < piece.m:
        after = seen.translation[piece.b + j + 1]
        f.next_follows, f.next_leads = after.follows, after.leads


@inner
def _of_spans(
    a: Table,
    b: Table,
    unit: Any,
    ratio: float,
    sums: Table,
    spans: Table,
    out: Table,
) -> None:
    code = text = capitalised = 0
    letters = brackets = marks = stops = 0.0
    for token in a:
        code, text = code * token.shift + token.code, mix(text, token.form)
        letters, brackets = letters + token.letters, brackets + token.bracket
        marks, capitalised = marks + token.punctuation, capitalised + int(token.capital)
        stops += token.stop
    unit.text, whole = text, sums[len(b)]
    spelt = written = reached = 0
    for k in range(len(spans)):
        span, f = spans[k], out[k]
        if not k or span.start != spans[k - 1].start:
            spelt, written, reached = 0, 0, span.start
        for token in b[reached : span.end]:
            spelt, written = spelt * token.shift + token.code, mix(written, token.form)
        span.text, reached = written, span.end
        low, high, size = sums[span.start], sums[span.end], span.end - span.start
        stretch = np.log(np.float32(size / len(a)))
        swell = np.log(np.float32((high.letters - low.letters + 3) / (letters * ratio + 3)))
        f.single, f.longer, f.shorter = size == 1, max(stretch, 0), max(-stretch, 0)
        f.more_letters, f.fewer_letters = max(swell, 0), max(-swell, 0)
        f.span_held = (high.held - low.held) / len(a)
        f.span_claimed, f.unexplained = (
            high.claimed - low.claimed,
            high.unexplained - low.unexplained,
        )
        f.span_similar = (high.similar - low.similar) / len(a)
        f.missed_backward = whole.backward - high.backward + low.backward
        f.copy = spelt == code != 0
        f.abbreviation = (size == 1 and b[span.start].capitals and capitalised > 1) or (
            len(a) == 1 and a[0].capitals and size > 1 and b[span.start].capital
        )
        f.unbalanced = high.brackets - low.brackets != brackets
        f.more_marks = min(abs(high.marks - low.marks - marks), 2)
        f.more_stops = min(max(high.stops - low.stops - stops, 0), 2)


@inner
def _of_links(views: Table, trust: float, spans: Table, out: Table) -> None:
    first = last = -1
    for j in range(len(views)):
        if views[j].vote > trust / 2:
            first, last = (j if first < 0 else first), j
    for k in range(len(spans)):
        out[k].link_hull = trust if spans[k].start == first and spans[k].end == last + 1 else 0.0
