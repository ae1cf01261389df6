"""Plain twins of the kernels of EM, the link signals and the detector of bad pairs."""

from itertools import product

import numpy as np
import pytest

from phraseproj_cp import Projector, Sentence
from phraseproj_cp.core.batch import Batch
from phraseproj_cp.core.segments import SEGMENT
from phraseproj_cp.model import parallel
from phraseproj_cp.model.align import em, hmm, linking
from phraseproj_cp.model.align.spelling import spelling_likeness
from phraseproj_cp.model.align.words import tokens_of
from phraseproj_cp.model.spans.model import SpanModel

N, M = 3, 4
SEGMENTS = np.array([(0, 0, N, 0, M, 0)], SEGMENT)


@pytest.mark.parametrize("in_order", [False, True])
def test_the_expected_links_are_those_on_which_both_directions_agree(in_order):
    rng = np.random.default_rng(0)
    pairs, lifts = rng.integers(0, 7, (2, N * M), np.int32), rng.random((7, 2), "f")
    boost, a, b = rng.random(N * M, "f") + 1, rng.random((N, 3), "f"), rng.random((M, 3), "f")
    jumps, found = np.array([hmm.initial_jumps()] * 2), np.zeros(N * M, "f")
    rates = (side.view(em.TOKEN_RATE).ravel() for side in (a, b))
    model = em.Parameters(lifts.view(em.LIFT).ravel(), *rates, em.Jumps(*jumps), in_order)
    em.expect(SEGMENTS, em.CellPairs(*pairs), boost, model, found, em.Jumps(*(0 * jumps)))

    form, stem = lifts[pairs].reshape(2, N, M, 2)
    ahead = boost.reshape(N, M) * np.sqrt((form[..., 0] + a[:, :1]) * (stem[..., 0] + a[:, 1:2]))
    back = boost.reshape(N, M) * np.sqrt((form[..., 1] + b[:, 0]) * (stem[..., 1] + b[:, 1]))
    if in_order:
        ahead = ahead.T.copy()
        hmm.to_posteriors(ahead, b[:, 2].copy(), jumps[1], np.zeros(0))
        hmm.to_posteriors(back, a[:, 2].copy(), jumps[0], np.zeros(0))
        expected = (ahead.T * back) ** 0.75
    else:
        ahead /= ahead.sum(axis=0) + b[:, 2] * N / 4
        back /= back.sum(axis=1, keepdims=True) + a[:, 2:] * M / 4
        expected = np.sqrt(ahead * back)
    np.testing.assert_allclose(found, expected.ravel(), rtol=1e-4)

    by_pair, by_token = np.zeros(7, "f"), np.zeros(M)
    em.add_up(SEGMENTS, pairs[1], found, by_pair, True, by_token)
    np.testing.assert_allclose(by_pair, np.bincount(pairs[1], found, 7), rtol=1e-5)
    np.testing.assert_allclose(by_token, expected.sum(axis=0), rtol=1e-4)


@pytest.fixture(scope="module")
def seen():
    pairs = [
        ("the cat", "el gato"),
        ("Ana sees", "ve Ana"),
        (", then", "y luego ,"),
        ("runs", "corre"),
    ]
    sentences = [
        Sentence(f"{a} {c}".split(), [], f"{b} {d}".split())
        for (a, b), (c, d) in product(pairs, pairs)
    ]
    model = SpanModel(Projector.fit(sentences)._model.fitted.model)
    return model.align(Batch(sentences[6:7]), np.ones(1, bool), [None])


def test_every_link_signal_is_what_its_name_says(seen):
    a, b = seen.annotated, seen.translation
    cells = {
        signal: getattr(seen, field).reshape(len(a), len(b))
        for signal, field in {
            "forward": "forward",
            "backward": "backward",
            "held": "held_out",
            "spelt": "spelling",
        }.items()
    }
    strength = (cells["forward"] + cells["backward"]) / 2
    around = dict(above=(-1, 0), below=(1, 0), left=(0, -1), right=(0, 1), two_above=(-2, 0), two_below=(2, 0), two_left=(0, -2), two_right=(0, 2), diagonal_before=(-1, -1), diagonal_after=(1, 1), crossed_before=(-1, 1), crossed_after=(1, -1))  # noqa: C408 # fmt: skip
    ((keys, rows),) = linking.candidates(seen, seen.segments)
    assert len(keys) > len(a)
    for key, row in zip(keys.tolist(), rows):
        i, j = divmod(key, 1 << 32)
        expected = {name: own[i, j] / (4 if name == "held" else 1) for name, own in cells.items()}
        expected |= {"bias": 1, "encoded": 0, "static": 0, "similar": 0, "cosine": 0}
        expected |= {
            name: np.pad(strength, 2)[i + 2 + di, j + 2 + dj] for name, (di, dj) in around.items()
        }
        for line, at in (("row", np.s_[i]), ("column", np.s_[:, j])):
            expected |= {f"{line}_{way}": cells[way][at].sum() for way in ("forward", "backward")}
            expected[f"{line}_best"] = strength[at].max()
        for side, tokens, k, near in (
            ("a", a, i, ("above", "below")),
            ("b", b, j, ("left", "right")),
        ):
            own, before, after = tokens[k], tokens[max(k - 1, 0) : k], tokens[k + 1 : k + 2]
            facts = dict(common=own["common"] / 2, empty=np.log(own["empty"]), known=own["known"], letters=own["letters"] / 8, mark=own["punctuation"], capital=own["capital"] * (k > 0), follows=own["follows"], leads=after["leads"].sum())  # noqa: C408 # fmt: skip
            expected |= {f"{side}_{name}": value for name, value in facts.items()}
            expected |= {
                f"common_{name}": x["common"].sum() / 2 for name, x in zip(near, (before, after))
            }
        assert dict(zip(linking.OF_CELL.names, row.tolist())) == pytest.approx(expected, abs=1e-5)


def test_a_pairs_match_is_the_sum_of_its_tokens_log_odds(seen):
    a, b = seen.annotated, seen.translation
    held, spelt = (own.reshape(len(a), len(b)) for own in (seen.held_out, seen.spelling))
    match = sum(
        np.log(1 - 0.75 * side["known"] + (np.expm1(held.max(axis)) + 100 * spelt.max(axis) ** 3) / (held.shape[axis] + 5)).sum()
        for side, axis in ((a, 1), (b, 0))
    )  # fmt: skip
    expected = [match, len(a) + len(b), a["letters"].sum(), b["letters"].sum()]
    assert parallel.segment_sums(seen.segments, a, b, seen.held_out, seen.spelling)[
        0
    ].tolist() == pytest.approx(expected, rel=1e-4)


def test_smoothing_is_a_sum_over_every_sequence_of_stretches():
    odds, shares, switches = (
        np.array([30, 1e-3, 0.2, 1e-4, 5]),
        parallel._SHARES,
        parallel._SWITCHES,
    )
    moves = (1 - switches.sum()) * np.eye(3) + switches
    good, total = np.zeros(len(odds)), 0
    for path in map(list, product(range(3), repeat=len(odds))):
        fits = shares[path] * odds + 1 - shares[path]
        ends = parallel._STARTS[path[0]] * parallel._STARTS[path[-1]] / switches[path[-1]]
        weight = ends * moves[path[:-1], path[1:]].prod() * fits.prod()
        good, total = good + weight * shares[path] * odds / fits, total + weight
    assert parallel._smoothed(odds) == pytest.approx(good / total, rel=1e-6)


@pytest.mark.parametrize(
    ("name", "others", "expected"),
    [("Sullivan", "由 沙 利文 设计", [0, 1, 1, 0]), ("Edison", "และ เอ ดิ สัน ได้", [0, 1, 1, 1, 0]), ("sullivan", "沙 利文", [0, 0])],
)  # fmt: skip
def test_a_name_is_found_by_its_sound_in_the_syllables_of_a_script_without_spaces(
    name, others, expected
):
    for sides in ([[name], others.split()], [others.split(), [name]]):
        segments = np.array([(0, 0, len(sides[0]), 0, len(sides[1]), 0)], SEGMENT)
        assert (
            spelling_likeness(segments, *(tokens_of([side]) for side in sides)) > 0.3
        ).tolist() == expected
