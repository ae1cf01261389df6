"""The compiled search of `auto`, which settles nearly every sentence of a batch.

Give each phrase its best span; where spans collide, solve those phrases together. Invariant: the
settled phrases are split into sets, each at its own optimum, and no two sets collide or share a
link. The union of such optima is the optimum.
"""

from typing import Any

import numpy as np

from phraseproj_cp.kernels.arrays import Table
from phraseproj_cp.kernels.compiled import allocating, inlined, inner, kernel
from phraseproj_cp.kernels.sorting import sort
from phraseproj_cp.solvers import costs
from phraseproj_cp.solvers.batch import CANDIDATE, INFEASIBLE, OPTIMAL, TIMEOUT, Answers, Problems
from phraseproj_cp.solvers.problem import PHRASE_WORTH

_MAX_STEPS = 2_000_000  # past a few times the cost of a call to CP-SAT, that is the better tool
_MAX_MEMBERS = 60
_STEPS_PER_CANDIDATE = 10  # to list and sort it
_IMPOSSIBLE = -(1 << 60)


def settle(problems: Problems, seconds: Table) -> Answers:
    """Spends from each sentence's `seconds`. What is too hard keeps the status `TIMEOUT`."""
    answers = Answers.none_yet(problems, "auto")
    allowed = np.clip(seconds / costs.SEARCH_STEP, 0, _MAX_STEPS).astype(np.int64)
    _settle_all(*problems, allowed, answers.results, answers.spans)
    seconds -= np.minimum(answers.results["nodes"], allowed) * costs.SEARCH_STEP
    return answers


@kernel
def _settle_all(
    may_drop: bool,
    sentences: Table,
    all_phrases: Table,
    links: Table,
    candidates: Table,
    all_fixed: Table,
    allowed: Table,
    results: Table,
    all_spans: Table,
) -> None:
    holder = np.full(len(links), -1)  # the first phrase of each link, which counts it
    for number in range(len(sentences)):
        sentence, result = sentences[number], results[number]
        phrases = all_phrases[sentence.first_phrase : sentence.end_phrase]
        spans = all_spans[sentence.first_phrase : sentence.end_phrase]
        fixed = all_fixed[sentence.first_fixed : sentence.end_fixed]
        count = len(phrases)
        sets, rank = _starting_sets(phrases, links, holder)
        worth, settled = np.zeros(count, np.int64), np.zeros(count, np.bool_)
        members = np.empty(count, np.int64)
        result.status = OPTIMAL
        for phrase in range(count):
            while result.status == OPTIMAL and not settled[phrase]:
                own = _members(sets, rank, sets[phrase], members)
                room = allowed[number] - result.nodes
                table, firsts = _tables(
                    sentence.scored, may_drop, phrases, own, links, holder, candidates, fixed, room
                )
                value, steps = _IMPOSSIBLE, room + 1
                if len(firsts):
                    value, steps = _best(
                        sentence.scored, phrases, own, links, holder, table, firsts, room, spans
                    )
                result.nodes += steps
                if steps > room or value == _IMPOSSIBLE:
                    result.status = TIMEOUT if steps > room else INFEASIBLE
                    break
                for member in own:
                    worth[member], settled[member] = 0, True
                worth[phrase] = value
                settled[phrase] = not _absorb_collisions(phrases, spans, own, sets, settled)
        for phrase in range(count):
            if result.status == OPTIMAL:
                result.value += worth[phrase]
            else:
                spans[phrase, 0] = spans[phrase, 1] = 0
        result.bound = result.value


@allocating
def _starting_sets(phrases: Table, links: Table, holder: Table) -> tuple[Table, Table]:
    """Phrases that share a link start in one set. Ties favour the one with the leftmost link."""
    sets, rank = np.empty(len(phrases), np.int64), np.empty(len(phrases), np.int64)
    for k in range(len(phrases)):
        sets[k], rank[k] = k, 1 << 30
        for link in range(phrases[k].first_link, phrases[k].end_link):
            rank[k] = min(rank[k], links[link].position)
            if holder[link] < 0:
                holder[link] = k
            elif sets[holder[link]] != sets[k]:
                _rename(sets[: k + 1], sets[holder[link]], sets[k])
    return sets, rank


@inlined
def _rename(sets: Table, old: int, new: int) -> None:
    for k in range(len(sets)):
        if sets[k] == old:
            sets[k] = new


@inlined
def _members(sets: Table, rank: Table, name: int, members: Table) -> Table:
    count = 0
    for k in range(len(sets)):
        if sets[k] == name:
            at = count
            while at and rank[members[at - 1]] > rank[k]:
                members[at] = members[at - 1]
                at -= 1
            members[at] = k
            count += 1
    return members[:count]


@inner
def _absorb_collisions(
    phrases: Table, spans: Table, members: Table, sets: Table, settled: Table
) -> bool:
    hit = False
    for a in members:
        for b in range(len(phrases) if spans[a, 1] else 0):
            if (settled[b] and sets[b] != sets[a]) and not _compatible(
                phrases[a], spans[a, 0], spans[a, 1], phrases[b], spans[b, 0], spans[b, 1]
            ):
                _rename(sets, sets[b], sets[a])
                hit = True
    return hit


@inner
def _compatible(a: Any, a_start: int, a_end: int, b: Any, b_start: int, b_end: int) -> bool:
    """What two spans must meet whatever the others are. An end of 0 is no span."""
    if a.start < b.end and b.start < a.end:
        if a_end and b.start <= a.start and a.end <= b.end and (a_start < b_start or a_end > b_end):
            return False
        inner = b_end and a.start <= b.start and b.end <= a.end
        return not (inner and (b_start < a_start or b_end > a_end))
    if not (a_end and b_end):
        return True
    if a.layer == b.layer and a_start < b_end and b_start < a_end:
        return False
    if a.parts[1] >= 0 or b.parts[1] >= 0:
        for x in range(len(a.parts)):
            for y in range(len(b.parts)):
                if a.parts[x] >= 0 and a.parts[x] == b.parts[y]:
                    return False
    return True


@allocating
def _tables(
    scored: int,
    may_drop: bool,
    phrases: Table,
    members: Table,
    links: Table,
    holder: Table,
    candidates: Table,
    fixed: Table,
    room: int,
) -> tuple[Table, Table]:
    """The members' allowed candidates, and where each one's start; no starts if too many."""
    alone = len(members) == 1 and not len(fixed)  # so that only its best span can matter
    size = 0
    for k in members:
        count = phrases[k].end_link - phrases[k].first_link
        listed = phrases[k].end_candidate - phrases[k].first_candidate
        size += 2 if alone else listed if scored else count * (count + 1) // 2 + 1
    if not alone and (len(members) > _MAX_MEMBERS or _STEPS_PER_CANDIDATE * size > room):
        return np.empty(0, CANDIDATE), np.empty(0, np.int64)
    table, firsts = np.empty(size, CANDIDATE), np.zeros(len(members) + 1, np.int64)
    row = 0
    for place, k in enumerate(members):
        phrase = phrases[k]
        if scored:
            last = phrase.first_candidate + 2 if alone else phrase.end_candidate
            own = candidates[phrase.first_candidate : min(last, phrase.end_candidate)]
        else:
            own = _by_links(phrase, k, links, holder, alone)
        for c in range(len(own)):
            if _allowed(phrase, own[c].start, own[c].end, fixed) if own[c].end else may_drop:
                table[row] = own[c]
                row += 1
        firsts[place + 1] = row
    return table, firsts


@allocating
def _by_links(phrase: Any, number: int, links: Table, holder: Table, alone: bool) -> Table:
    """Candidates under `links`. A shared link counts for its first phrase."""
    count = phrase.end_link - phrase.first_link
    keys = np.empty(count, np.int64)
    for k in range(count):
        link = phrase.first_link + k
        keys[k] = 2 * links[link].position + (holder[link] == number)
    sort(keys)
    ranks = np.empty(1 if alone else count * (count + 1) // 2, np.int64)
    size = 0
    for x in range(min(count, 1) if alone else count):
        if x and keys[x - 1] >> 1 == keys[x] >> 1:
            continue
        inside = 0
        for y in range(x, count):
            inside += keys[y] & 1
            if y + 1 == count or (not alone and keys[y + 1] >> 1 != keys[y] >> 1):
                start, end = keys[x] >> 1, (keys[y] >> 1) + 1
                ranks[size] = (count - inside) << 32 | (end - start) << 16 | start
                size += 1
    sort(ranks[:size])
    table = np.zeros(size + 1, CANDIDATE)
    for k in range(size):
        table[k].start = ranks[k] & 0xFFFF
        table[k].end = table[k].start + (ranks[k] >> 16 & 0xFFFF)
        table[k].gain = PHRASE_WORTH + count - (ranks[k] >> 32)
    return table


@inner
def _allowed(phrase: Any, start: int, end: int, fixed: Table) -> bool:
    for other in fixed:
        if other.layer != phrase.layer:
            continue
        if other.end <= phrase.start or phrase.end <= other.start:
            if start < other.span_end and other.span_start < end:
                return False
        elif (other.start <= phrase.start and phrase.end <= other.end) and (
            start < other.span_start or end > other.span_end
        ):
            return False
    return True


@allocating
def _best(
    scored: int,
    phrases: Table,
    members: Table,
    links: Table,
    holder: Table,
    table: Table,
    firsts: Table,
    room: int,
    spans: Table,
) -> tuple[int, int]:
    """Branch and bound. It sets the members' spans, and gives their value and the steps taken.

    best(k) = max over member k's candidates c that fit those before, of gain(c) + best(k + 1)

    at[k, later] is a later member's first candidate that fits the k picks so far, and their gains
    are the bound. Only a strict gain replaces the best so far, which is the rule for ties.
    """
    count = len(members)
    at, gained = np.empty((count + 1, count), np.int64), np.zeros(count + 1, np.int64)
    shared = False
    for k in range(count):
        at[0, k] = firsts[k]
        for link in range(phrases[members[k]].first_link, phrases[members[k]].end_link):
            shared |= holder[link] != members[k]
        if firsts[k] == firsts[k + 1]:
            return _IMPOSSIBLE, 0
    best, steps, k = _IMPOSSIBLE, 0, 0
    while k >= 0 and steps <= room:
        gained[k + 1] = bound = _IMPOSSIBLE
        if at[k, k] < firsts[k + 1]:
            gained[k + 1] = bound = gained[k] + table[at[k, k]].gain
            for later in range(k + 1, count):
                bound += table[at[k, later]].gain
        if bound <= best:
            k -= 1
            at[k, k] += 1
            continue
        bound = gained[k + 1]
        for later in range(k, count):
            row, checked = at[k, later], 0 if later == k else k
            while row < firsts[later + 1] and checked < min(later, k + 1):
                one, other = table[at[checked, checked]], table[row]
                a, b = phrases[members[checked]], phrases[members[later]]
                steps += 1
                if _compatible(a, one.start, one.end, b, other.start, other.end):
                    checked += 1
                else:
                    row, checked = firsts[k + 1] if later == k else row + 1, 0
            if row == firsts[later + 1]:
                bound = _IMPOSSIBLE
                break
            at[k + 1, later] = row
            bound += table[row].gain if later > k else 0
        if shared and bound > best:
            lost, cost = _lost_links(phrases, members[: k + 1], links, holder, table, at)
            bound = _IMPOSSIBLE if lost < 0 else bound if scored else bound - lost
            steps += cost
        if bound > best and k + 1 < count:
            k += 1
            continue
        if bound > best:
            best = bound
            for x in range(count):
                spans[members[x], 0] = table[at[x, x]].start
                spans[members[x], 1] = table[at[x, x]].end
        at[k, k] += 1
    return best, steps


@inner
def _lost_links(
    phrases: Table, picked: Table, links: Table, holder: Table, table: Table, at: Table
) -> tuple[int, int]:
    """The counted links that another pick drops, or -1 if an edge loses its last; and the steps."""
    lost = steps = 0
    for x, member in enumerate(picked):
        own = table[at[x, x]]
        starts = ends = own.end == 0
        for link in range(phrases[member].first_link, phrases[member].end_link):
            position = links[link].position
            kept = inside = own.start <= position < own.end
            for y in range(len(picked) if inside else 0):
                if phrases[picked[y]].first_link <= link < phrases[picked[y]].end_link:
                    kept &= table[at[y, y]].start <= position < table[at[y, y]].end
            steps += 1
            lost += inside and not kept and holder[link] == member
            starts |= kept and position == own.start
            ends |= kept and position == own.end - 1
        if not (starts and ends):
            return -1, steps
    return lost, steps
