"""Agreement over the corpus: a name takes its commonest label, and gets it where it was missed.

A *name* is any words of the user's text that have a span somewhere. All changes are made to the
tagger's spans, so that they are projected, reported and reviewed like any other.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from phraseproj_cp.core.sentence import Span, overlap
from phraseproj_cp.dataset.annotating.drafts import Draft
from phraseproj_cp.tagging.base import Tagging, span

Name = tuple[str, ...]

AGREED = "agreed"  # the key under which a tagging lists its changed spans
_SURE = 0.9  # a tagger's probability from which its label stands; one that gives none is sure
_LONGEST_NAME = 6  # tokens
_FEWEST_SPANS = 2  # that a name needs, to be labelled where it was missed
_LEAST_SHARE = 0.4  # of its occurrences that have a span, for the same
_LEAST_SHARE_OF_PROPER = 0.15  # words that are always capitalised seldom mean anything else


def best_of(versions: Sequence[Draft]) -> Draft:
    """Of the translations of one text, the one whose spans the others bear out best."""
    voters = [draft for draft in versions if draft.words] or versions
    votes: Counter[tuple[Name, str]] = Counter()
    for draft in voters:
        votes.update(
            {(_name(draft, found.span), found.label): found.confidence for found in draft.found}
        )

    def expected_gain(draft: Draft) -> float:
        """Its spans that are expected to be right, less those expected to be wrong."""
        return sum(
            2 * votes[_name(draft, found.span), found.label] / len(voters) - 1
            for found in draft.found
        )

    return max(voters, key=expected_gain)


def _name(draft: Draft, place: Span) -> Name:
    return tuple(draft.words[slice(*place)])


class NameCounts:
    """What the whole corpus says of each name."""

    def __init__(self, drafts: Sequence[Draft]) -> None:
        self._labels: dict[Name, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        self._found: Counter[Name] = Counter()
        for draft in drafts:
            for found in draft.found:
                self._labels[_name(draft, found.span)][found.label] += found.confidence
                self._found[_name(draft, found.span)] += 1
        self._words = {word for draft in drafts for word in draft.words}
        self._missed = Counter(
            _name(draft, place) for draft in drafts for place in self._misses(draft)
        )

    def _misses(self, draft: Draft) -> Iterator[Span]:
        """The places of names that no span touches, the longest first."""
        is_free = [True] * len(draft.words)
        for found in draft.found:
            is_free[slice(*found.span)] = [False] * (found.span[1] - found.span[0])
        for size in range(_LONGEST_NAME, 0, -1):
            for start in range(len(draft.words) - size + 1):
                place = start, start + size
                if _name(draft, place) in self._found and all(is_free[start : start + size]):
                    yield place

    def _is_proper(self, name: Name) -> bool:
        """Whether the corpus never writes its last word without the capital."""
        return name[-1][:1].isupper() and name[-1].lower() not in self._words

    def _label(self, name: Name, current: str | None = None) -> tuple[str, float]:
        """A name's commonest label, or the `current` in a tie; and its share of its spans."""
        weights = self._labels[name]
        best = max(weights, key=lambda label: (round(weights[label], 1), label == current))
        return best, weights[best] / (sum(weights.values()) or 1)

    def agreed(self, draft: Draft) -> Tagging:
        """The draft's tagging, with each name as the corpus has it."""
        spans = [dict(tagged) for tagged in draft.tagging["spans"]]
        for found in draft.found:
            name = _name(draft, found.span)
            label, share = self._label(name, found.label)
            is_unsure = spans[found.number].get("score", 1) < _SURE
            if is_unsure and label != found.label and self._found[name] > _FEWEST_SPANS:
                spans[found.number] |= {
                    "label": label,
                    "score": round(share, 4),
                    AGREED: found.label,
                }
        for place in self._misses(draft):
            name = _name(draft, place)
            share_found = self._found[name] / (self._found[name] + self._missed[name])
            least_share = _LEAST_SHARE_OF_PROPER if self._is_proper(name) else _LEAST_SHARE
            if self._found[name] < _FEWEST_SPANS or share_found < least_share:
                continue
            words = _counterpart(draft, place)
            if words and not any(overlap(words, (other["start"], other["end"])) for other in spans):
                label, share = self._label(name)
                spans.append(span(*words, label, share * share_found) | {AGREED: None})
        spans.sort(key=lambda tagged: tagged["start"])
        changes = [
            (index, tagged.pop(AGREED)) for index, tagged in enumerate(spans) if AGREED in tagged
        ]
        return draft.tagging | {"spans": spans, AGREED: changes}


def _counterpart(draft: Draft, place: Span) -> Span | None:
    """The characters of the tagged text that are linked to some words, if they stand together."""
    linked = [tagged for tagged, position in draft.links if place[0] <= position < place[1]]
    if not linked or max(linked) - min(linked) > 2 * (place[1] - place[0]):
        return None
    return draft.places[min(linked)][0], draft.places[max(linked)][1]
