"""The compiled search of `auto`, which settles nearly every sentence of a batch.

Give each phrase its best span; where spans collide, solve those phrases together. Invariant: the
settled phrases are split into sets, each at its own optimum, and no two sets collide or share a
link. The union of such optima is the optimum.
"""

from typing import Any

import numpy as np

from phraseproj_cp.core.kernels.arrays import Doubles, Flags, IdMatrix, Ids, Table
from phraseproj_cp.core.kernels.compiled import allocating, inlined, inner, kernel
from phraseproj_cp.core.kernels.sorting import sort
from phraseproj_cp.solvers import costs
from phraseproj_cp.solvers.batch import (
    CANDIDATE,
    INFEASIBLE,
    OPTIMAL,
    TIMEOUT,
    Answers,
    Candidates,
    FixedRows,
    LinkRows,
    PhraseRows,
    Places,
    Problems,
    Results,
)
from phraseproj_cp.solvers.problem import PHRASE_WORTH

_MAX_STEPS = 2_000_000  # past a few times the cost of a call to CP-SAT, that is the better tool
_MAX_MEMBERS = 60
_STEPS_PER_CANDIDATE = 10  # to list and sort it
_IMPOSSIBLE = -(1 << 60)


def settle(problems: Problems, seconds: Doubles) -> Answers:
    """Solve what is easy, spending from each sentence's `seconds`. The rest stay `TIMEOUT`."""
    answers = Answers.none_yet(problems, "auto")
    allowed = np.clip(seconds / costs.SEARCH_STEP, 0, _MAX_STEPS).astype(np.int64)
    _settle_all(problems, allowed, answers.results, answers.spans)
    seconds -= np.minimum(answers.results["nodes"], allowed) * costs.SEARCH_STEP
    return answers


@kernel
def _settle_all(
    problems: Problems, allowed_steps: Ids, results: Results, all_spans: Places
) -> None:
    """Fill `results` and `all_spans`, sentence by sentence."""
    may_drop, sentences, all_phrases, links, candidates, all_fixed = problems
    holder = np.full(len(links), -1)  # the first phrase of each link, which counts it
    for number in range(len(sentences)):
        sentence, result = sentences[number], results[number]
        phrases = all_phrases[sentence.first_phrase : sentence.end_phrase]
        spans = all_spans[sentence.first_phrase : sentence.end_phrase]
        fixed = all_fixed[sentence.first_fixed : sentence.end_fixed]
        count = len(phrases)
        set_of, rank = _starting_sets(phrases, links, holder)
        worth = np.zeros(count, np.int64)  # each set's value stands at one of its members
        settled = np.zeros(count, np.bool_)
        scratch = np.empty(count, np.int64)
        result.status = OPTIMAL
        for phrase in range(count):
            while result.status == OPTIMAL and not settled[phrase]:
                members = _members(set_of, rank, set_of[phrase], scratch)
                steps_left = allowed_steps[number] - result.nodes
                options, firsts = _options(
                    sentence.scored,
                    may_drop,
                    phrases,
                    members,
                    links,
                    holder,
                    candidates,
                    fixed,
                    steps_left,
                )
                value, steps = _IMPOSSIBLE, steps_left + 1
                if len(firsts):
                    value, steps = _best(
                        sentence.scored,
                        phrases,
                        members,
                        links,
                        holder,
                        options,
                        firsts,
                        steps_left,
                        spans,
                    )
                result.nodes += steps
                if steps > steps_left or value == _IMPOSSIBLE:
                    result.status = TIMEOUT if steps > steps_left else INFEASIBLE
                    break
                for member in members:
                    worth[member], settled[member] = 0, True
                worth[phrase] = value
                settled[phrase] = not _absorb_collisions(phrases, spans, members, set_of, settled)
        for phrase in range(count):
            if result.status == OPTIMAL:
                result.value += worth[phrase]
            else:
                spans[phrase].start = spans[phrase].end = 0
        result.bound = result.value


@allocating
def _starting_sets(phrases: PhraseRows, links: LinkRows, holder: Ids) -> tuple[Table, Table]:
    """Each phrase's set, and its rank: its leftmost link, by which ties are broken.

    Phrases that share a link start in one set. This fills `holder` too.
    """
    set_of, rank = np.empty(len(phrases), np.int64), np.empty(len(phrases), np.int64)
    for k in range(len(phrases)):
        set_of[k], rank[k] = k, 1 << 30
        for link in range(phrases[k].first_link, phrases[k].end_link):
            rank[k] = min(rank[k], links[link].position)
            if holder[link] < 0:
                holder[link] = k
            elif set_of[holder[link]] != set_of[k]:
                _rename(set_of[: k + 1], set_of[holder[link]], set_of[k])
    return set_of, rank


@inlined
def _rename(set_of: Ids, old: int, new: int) -> None:
    """Join the set `old` to the set `new`."""
    for k in range(len(set_of)):
        if set_of[k] == old:
            set_of[k] = new


@inlined
def _members(set_of: Ids, rank: Ids, name: int, members: Ids) -> Table:
    """The phrases of the set `name`, sorted by rank, in the start of `members`."""
    count = 0
    for k in range(len(set_of)):
        if set_of[k] == name:
            at = count
            while at and rank[members[at - 1]] > rank[k]:
                members[at] = members[at - 1]
                at -= 1
            members[at] = k
            count += 1
    return members[:count]


@inner
def _absorb_collisions(
    phrases: PhraseRows, spans: Places, members: Ids, set_of: Ids, settled: Flags
) -> bool:
    """Join to the members' set each settled one that collides with it; True if any did."""
    collided = False
    for member in members:
        for other in range(len(phrases) if spans[member].end else 0):
            if (settled[other] and set_of[other] != set_of[member]) and not _compatible(
                phrases[member],
                spans[member].start,
                spans[member].end,
                phrases[other],
                spans[other].start,
                spans[other].end,
            ):
                _rename(set_of, set_of[other], set_of[member])
                collided = True
    return collided


@inner
def _compatible(a: Any, a_start: int, a_end: int, b: Any, b_start: int, b_end: int) -> bool:
    """Whether two phrases may have these spans, whatever the others have.

    An inner phrase's span lies inside the outer one's. Other spans of a layer share no token,
    and rivals are not both placed. An end of 0 is no span.
    """
    if a.start < b.end and b.start < a.end:
        if a_end and b.start <= a.start and a.end <= b.end and (a_start < b_start or a_end > b_end):
            return False
        b_is_inner = b_end and a.start <= b.start and b.end <= a.end
        return not (b_is_inner and (b_start < a_start or b_end > a_end))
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
def _options(
    scored: int,
    may_drop: bool,
    phrases: PhraseRows,
    members: Ids,
    links: LinkRows,
    holder: Ids,
    candidates: Candidates,
    fixed: FixedRows,
    steps_left: int,
) -> tuple[Table, Table]:
    """The members' allowed candidates, and where each one's start; no starts if too many."""
    alone = len(members) == 1 and not len(fixed)  # so that only its best span can matter
    size = 0
    for k in members:
        count = phrases[k].end_link - phrases[k].first_link
        listed = phrases[k].end_candidate - phrases[k].first_candidate
        size += 2 if alone else listed if scored else count * (count + 1) // 2 + 1
    if not alone and (len(members) > _MAX_MEMBERS or _STEPS_PER_CANDIDATE * size > steps_left):
        return np.empty(0, CANDIDATE), np.empty(0, np.int64)
    options, firsts = np.empty(size, CANDIDATE), np.zeros(len(members) + 1, np.int64)
    row = 0
    for place, k in enumerate(members):
        phrase = phrases[k]
        if scored:
            last = phrase.first_candidate + 2 if alone else phrase.end_candidate
            ranked = candidates[phrase.first_candidate : min(last, phrase.end_candidate)]
        else:
            ranked = _by_links(phrase, k, links, holder, alone)
        for index in range(len(ranked)):
            if (
                _allowed(phrase, ranked[index].start, ranked[index].end, fixed)
                if ranked[index].end
                else may_drop
            ):
                options[row] = ranked[index]
                row += 1
        firsts[place + 1] = row
    return options, firsts


@allocating
def _by_links(phrase: Any, number: int, links: LinkRows, holder: Ids, alone: bool) -> Table:
    """A phrase's candidates under `links`, the best first. A shared link counts for its holder.

    A key is twice a link's position, plus 1 if it counts. A rank packs a span's lost links, its
    length and its start, so that ranks sort as ties are broken.
    """
    count = phrase.end_link - phrase.first_link
    keys = np.empty(count, np.int64)
    for k in range(count):
        link = phrase.first_link + k
        keys[k] = 2 * links[link].position + (holder[link] == number)
    sort(keys)
    ranks = np.empty(1 if alone else count * (count + 1) // 2, np.int64)
    size = 0
    for first in range(min(count, 1) if alone else count):
        if first and keys[first - 1] >> 1 == keys[first] >> 1:
            continue
        inside = 0
        for last in range(first, count):
            inside += keys[last] & 1
            if last + 1 == count or (not alone and keys[last + 1] >> 1 != keys[last] >> 1):
                start, end = keys[first] >> 1, (keys[last] >> 1) + 1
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
def _allowed(phrase: Any, start: int, end: int, fixed: FixedRows) -> bool:
    """Whether a span of the phrase respects the corrected ones."""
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
    phrases: PhraseRows,
    members: Ids,
    links: LinkRows,
    holder: Ids,
    options: Candidates,
    firsts: Ids,
    steps_left: int,
    spans: Places,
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
    while k >= 0 and steps <= steps_left:
        gained[k + 1] = bound = _IMPOSSIBLE
        if at[k, k] < firsts[k + 1]:
            gained[k + 1] = bound = gained[k] + options[at[k, k]].gain
            for later in range(k + 1, count):
                bound += options[at[k, later]].gain
        if bound <= best:
            k -= 1
            at[k, k] += 1
            continue
        bound = gained[k + 1]
        for later in range(k, count):
            row, checked = at[k, later], 0 if later == k else k
            while row < firsts[later + 1] and checked < min(later, k + 1):
                picked, other = options[at[checked, checked]], options[row]
                earlier_phrase, later_phrase = phrases[members[checked]], phrases[members[later]]
                steps += 1
                if _compatible(
                    earlier_phrase, picked.start, picked.end, later_phrase, other.start, other.end
                ):
                    checked += 1
                else:
                    row, checked = firsts[k + 1] if later == k else row + 1, 0
            if row == firsts[later + 1]:
                bound = _IMPOSSIBLE
                break
            at[k + 1, later] = row
            bound += options[row].gain if later > k else 0
        if shared and bound > best:
            lost, cost = _lost_links(phrases, members[: k + 1], links, holder, options, at)
            bound = _IMPOSSIBLE if lost < 0 else bound if scored else bound - lost
            steps += cost
        if bound > best and k + 1 < count:
            k += 1
            continue
        if bound > best:
            best = bound
            for index in range(count):
                spans[members[index]].start = options[at[index, index]].start
                spans[members[index]].end = options[at[index, index]].end
        at[k, k] += 1
    return best, steps


@inner
def _lost_links(
    phrases: PhraseRows,
    picked: Ids,
    links: LinkRows,
    holder: Ids,
    options: Candidates,
    at: IdMatrix,
) -> tuple[int, int]:
    """The counted links that another pick drops, or -1 if an edge loses its last; and the steps."""
    lost = steps = 0
    for index, member in enumerate(picked):
        span = options[at[index, index]]
        starts = ends = span.end == 0
        for link in range(phrases[member].first_link, phrases[member].end_link):
            position = links[link].position
            kept = inside = span.start <= position < span.end
            for other in range(len(picked) if inside else 0):
                if phrases[picked[other]].first_link <= link < phrases[picked[other]].end_link:
                    kept &= (
                        options[at[other, other]].start <= position < options[at[other, other]].end
                    )
            steps += 1
            lost += inside and not kept and holder[link] == member
            starts |= kept and position == span.start
            ends |= kept and position == span.end - 1
        if not (starts and ends):
            return -1, steps
    return lost, steps
