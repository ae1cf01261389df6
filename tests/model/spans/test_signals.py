"""The kernel's plain twin: every signal by name, from its definition."""

import random
from math import log

import numpy as np
import pytest

from phraseproj_cp import Phrase, Projector, Sentence
from phraseproj_cp.core.batch import Batch
from phraseproj_cp.core.kernels import network
from phraseproj_cp.core.kernels.hashing import joint_keys
from phraseproj_cp.core.segments import matrices
from phraseproj_cp.core.units import Units
from phraseproj_cp.model.align.evidence import Scale
from phraseproj_cp.model.spans.boundaries import CLOSES, OPENS
from phraseproj_cp.model.spans.model import SpanModel
from phraseproj_cp.model.spans.scoring import Scorer
from phraseproj_cp.model.spans.signal_types import OF_PHRASE, OF_SPAN, OF_TOKEN, ROLES

FIELDS = {"held": "held_out", "spelt": "spelling"}  # of the alignment, by the name of the signal
PAIRS = [
    ("today", "i dag"), ("United States", "USA"), ("5/20", "5 / 20"), ("( new )", "( ny )"),
    ("UN", "Forenede Nationer"), ("rain", "regn"), ("rain", "byger"), ("the", ""), ("red car", "bil"), (", please", "tak"),
    ("7", "第 7 个"), ("Ann Lee", "安 · 李 ，"),
]  # fmt: skip


def corpus():
    rng = random.Random(0)
    for _ in range(60):
        tokens, phrases, translation, links = [], [], [], []
        for ours, theirs in (map(str.split, pair) for pair in rng.sample(PAIRS, 4)):
            phrases.append(Phrase(len(tokens), len(tokens) + len(ours), rng.choice("XY")))
            links += [
                (len(tokens) + k % len(ours), len(translation) + k) for k in range(len(theirs))
            ]
            tokens += ours
            translation += theirs
        yield Sentence(tokens, phrases, translation, links)


class Twin:
    """Of one phrase."""

    def __init__(self, model, seen, segment, unit, sentence):
        self.boundaries = {
            key: (inside, outside) for key, inside, outside in model.boundaries.tolist()
        }
        self.cells = {
            name: next(matrices(segment[None], getattr(seen, FIELDS.get(name, name))))
            for name in (
                "forward",
                "backward",
                "held",
                "spelt",
                "votes",
                "cosine",
                "similar",
            )
        }
        self.a = seen.annotated[segment["first_row"] :][: segment["rows"]]
        self.b = seen.translation[segment["first_column"] :][: segment["columns"]]
        self.rows = slice(unit["start"] - segment["first_row"], unit["end"] - segment["first_row"])
        self.own, self.label, self.sentence = self.a[self.rows], unit["label"], sentence
        self.tokens = [self.token(j) for j in range(len(self.b))]

    def boundary(self, *parts):
        return self.boundaries.get(key_of(parts), (0, 0))

    def token(self, j):
        token, after = self.b[j], self.b[j + 1 : j + 2]
        inside = {name: cells[self.rows, j] for name, cells in self.cells.items()}
        others = {name: np.delete(cells[:, j], self.rows) for name, cells in self.cells.items()}
        link = [0, *(self.cells["forward"] + self.cells["backward"])[:, j] / 2, 0]
        forward, backward = inside["forward"].sum(), min(inside["backward"].sum(), 1)

        free = token["unspaced"] * max(1 - others["backward"].sum(), 0)

        def odds(*edge):
            within, beyond = self.boundary(*edge, token["form"])
            return log(max(within, 1) / max(beyond, 1)) / 2

        return dict(
            present=1, forward=forward, backward=backward, anchored=log(1 + (forward + backward) / 0.04) / 4,
            **{name: max(*inside[name], 0) / 4 for name in ("held", "cosine")},
            claimed=min(others["backward"].sum(), 1),
            spelt=max(inside["spelt"]), vote=max(inside["votes"]),
            similar=min(inside["similar"].sum(), 1), similar_elsewhere=min(others["similar"].sum(), 1),
            word_before=link[self.rows.start], first_word=link[self.rows.start + 1],
            last_word=link[self.rows.stop], word_after=link[self.rows.stop + 1],
            **{name: token[name] for name in ("punctuation", "follows", "leads", "numeric", "bracket", "joins", "stop")},
            unit_after=free * token["after_number"], unit_before=free * token["before_number"],
            common=token["common"] / 2, empty=log(token["empty"]), capital=j > 0 and token["capital"],
            opens=odds(OPENS), closes=odds(CLOSES), label_opens=odds(OPENS, self.label), label_closes=odds(CLOSES, self.label),
            next_follows=after["follows"].sum(), next_leads=after["leads"].sum(),
        )  # fmt: skip

    def phrase(self):
        first, last, both = (
            self.own[0],
            self.own[-1],
            self.cells["forward"] * self.cells["backward"],
        )
        return dict(
            bias=1, encoded=1, size=log(len(self.own)),
            first_numeric=first["numeric"], last_numeric=last["numeric"], first_bracket=first["bracket"], last_bracket=last["bracket"],
            first_empty=log(first["empty"]), last_empty=log(last["empty"]),
            capitals=self.own["capital"].mean(), phrase_known=self.own["known"].mean(),
            match=both[self.rows].sum(axis=0).max(),
            **{f"best_{name}": max(t[name] for t in self.tokens) for name in ("held", "spelt")},
            trust=max(t["vote"] for t in self.tokens),
        )  # fmt: skip

    def span(self, start, end):
        own, b, size = self.own, self.b[start:end], end - start
        ratio = (self.b["letters"].sum() + 21) / (self.a["letters"].sum() + 21)
        stretch, swell = (
            log(size / len(own)),
            log((b["letters"].sum() + 3) / (own["letters"].sum() * ratio + 3)),
        )
        votes = self.cells["votes"][self.rows]
        voted = np.flatnonzero(votes.max(axis=0) > votes.max() / 2).tolist()
        letters = [
            "".join(filter(str.isalnum, "".join(words).lower()))
            for words in (self.sentence.tokens[self.rows], self.sentence.translation[start:end])
        ]

        def total(name):
            return sum(token[name] for token in self.tokens[start:end])

        return dict(
            omitted=0, single=size == 1, longer=max(stretch, 0), shorter=max(-stretch, 0),
            more_letters=max(swell, 0), fewer_letters=max(-swell, 0),
            **{f"span_{name}": total(name) / len(own) for name in ("held", "similar")},
            span_claimed=total("claimed"),
            unexplained=np.maximum(1 - self.cells["backward"].sum(axis=0), 0)[start:end].sum(),
            missed_backward=np.delete(self.cells["backward"][self.rows].sum(axis=0), slice(start, end)).sum(),
            copy=letters[0] == letters[1] != "",
            abbreviation=(size == 1 and b[0]["capitals"] and own["capital"].sum() > 1) or (len(own) == 1 < size and own[0]["capitals"] and b[0]["capital"]),
            unbalanced=b["bracket"].sum() != own["bracket"].sum(), more_marks=min(abs(b["punctuation"].sum() - own["punctuation"].sum()), 2),
            link_hull=votes.max() * (voted[:1] + voted[-1:] == [start, end - 1]),
            more_stops=min(max(b["stop"].sum() - own["stop"].sum(), 0), 2),
        )  # fmt: skip


def key_of(parts):
    key = np.array(parts[:1], np.int64)
    for part in parts[1:]:
        key = joint_keys(key, part)
    return int(key[0])


@pytest.fixture(scope="module")
def scored():
    sentences, rng = list(corpus()), np.random.default_rng(0)
    model = Projector.fit(sentences)._model.fitted.model._replace(scale=Scale(0.5, 0.3))
    reader = SpanModel(model)
    batch = Batch(sentences[:12])
    cosines = [rng.random((len(s.tokens), len(s.translation)), np.float32) for s in batch.sentences]
    seen = reader.align(batch, np.ones(len(batch), bool), cosines)
    scorer = Scorer(reader, seen, Units.plain(batch, np.arange(len(batch.phrases))), batch.links)
    (found,) = scorer.signals()
    return model, seen, batch, found, scorer.log_probabilities(found, None)


def test_every_signal_is_what_its_definition_says(scored):
    model, seen, batch, found, _ = scored

    def check(kind, values, expected):
        assert dict(zip(kind.names, values.tolist())) == pytest.approx(
            {k: float(v) for k, v in expected.items()}, abs=1e-4
        )

    for number, unit in enumerate(found.units):
        twin = Twin(
            model, seen, seen.segments[unit["segment"]], unit, batch.sentences[unit["segment"]]
        )
        check(OF_PHRASE, found.of_phrases[number], twin.phrase())
        tokens = [*twin.tokens, dict.fromkeys(OF_TOKEN.names, 0)]
        for k in np.flatnonzero(found.spans["unit"] == number)[:-1]:
            span = found.spans[k]
            check(OF_SPAN, found.of_spans[k], twin.span(span["start"], span["end"]))
            for role, j in zip(
                ROLES, (span["start"] - 1, span["start"], span["end"] - 1, span["end"])
            ):
                check(OF_TOKEN, found.of_tokens[span[role]], tokens[j])
    assert all(values.any(axis=0).all() for values in found[3:]), (
        "a signal was never put to the test"
    )


def test_a_score_is_the_softmax_of_the_network_over_a_phrases_candidates(scored):
    *_, found, log_probabilities = scored
    weights, spans = network.fitted()["spans"], found.spans
    hidden = found.of_spans @ network.weight_matrix(weights, OF_SPAN) + found.of_phrases[
        spans["unit"]
    ] @ network.weight_matrix(weights, OF_PHRASE)
    hidden += sum(
        found.of_tokens[spans[role]] @ rows
        for role, rows in zip(ROLES, network.weight_matrix(weights, OF_TOKEN, 4))
    )
    odds = np.exp(hidden[:, 0] + np.maximum(hidden, 0) @ weights["output"])
    expected = np.log(odds / np.bincount(spans["unit"], odds)[spans["unit"]])
    np.testing.assert_allclose(log_probabilities, expected, atol=1e-3)


def test_a_signal_that_the_weights_do_not_know_yet_changes_nothing():
    weights = network.fitted()["spans"]
    newer = np.dtype([*OF_TOKEN.descr, ("rhymes", "f4")])
    matrix = network.weight_matrix(weights, newer, len(ROLES))
    assert (matrix[:, :-1] == network.weight_matrix(weights, OF_TOKEN, len(ROLES))).all()
    assert not matrix[:, -1].any()
