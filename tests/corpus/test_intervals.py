"""Intervals, and the comparison of several predictions."""

import json
import random

import pytest

from phraseproj_cp.corpus.evaluation.intervals import difference, f1_interval

VARIED = [(k % 2, 1, 1) for k in range(100)]
PERFECT = [(1, 1, 1)] * 100


def test_the_bootstrap_is_paired():
    assert difference(VARIED, VARIED) == (0, 0, 0, "cannot tell")
    # The mean of 100 fair coins has a standard deviation of 0.05.
    assert difference(PERFECT, VARIED)[:3] == pytest.approx((0.5, 0.4, 0.6), abs=0.02)
    assert f1_interval(VARIED) == pytest.approx([0.4, 0.6], abs=0.02)
    assert [difference(*pair).verdict for pair in ((PERFECT, VARIED), (VARIED, PERFECT))] == [
        "better",
        "worse",
    ]


def test_a_handful_of_sentences_tells_nothing_though_all_agree():
    assert difference(PERFECT[:5], [(0, 1, 1)] * 5) == (1, 1, 1, "cannot tell")


def test_the_interval_of_a_sample_mostly_holds_the_whole():
    rng = random.Random(0)
    golds = [rng.randrange(4) for _ in range(5000)]
    whole = [(found := rng.randint(0, gold), found + rng.randrange(2), gold) for gold in golds]
    correct, predicted, gold = map(sum, zip(*whole))
    intervals = [f1_interval(rng.sample(whole, 150)) for _ in range(200)]
    assert (
        180 <= sum(low <= 2 * correct / (predicted + gold) <= high for low, high in intervals) < 200
    )


def tagged(right):
    return "".join(f"w{k} {'B-X' if k < right else 'O'}\nend O\n\n" for k in range(40))


def test_several_predictions_are_compared_in_pairs(desk):
    files = [desk.write(name, tagged(right)) for name, right in zip("abc", (10, 30, 31))]
    desk.write("gold", tagged(40))
    found = json.loads(desk.ok("evaluate", *files, "gold", "--json").out)
    assert found["predictions"]["a"]["f1"] == 2 * 10 / 50
    assert [
        (p["prediction"], p["against"], p["difference"]["verdict"]) for p in found["pairs"]
    ] == [
        ("b", "a", "better"),
        ("c", "a", "better"),
        ("c", "b", "cannot tell"),
    ]
    assert "cannot tell" in desk.ok("evaluate", *files, "gold").out
    assert json.loads(desk.ok("evaluate", "a", "gold", "--json").out) == found["predictions"]["a"]


def download(how):
    spans = [{"span": [0, 1], "label": "X"}]
    line = {"kind": "phraseproj-corrections", "format": 4, "checked": True, "how": how}
    return [line | {"id": "2", "number": 2, "translation": ["w1", "end"], "spans": spans}]


def test_a_download_is_gold_unless_it_is_of_a_queue(desk):
    desk.write("predicted", tagged(10))
    desk.write("sample", download("sample"))
    found = json.loads(desk.ok("evaluate", "predicted", "sample", "--json").out)
    assert (found["f1"], found["sentences"], found["sentences_without_gold"]) == (1, 1, 39)
    said = desk.refused("evaluate", "predicted", desk.write("queue", download("queue")))
    assert "queue:1" in said and "--sample" in said
    desk.ok("convert", "queue", "-o", "queue.conll")
    assert "w1\tB-X" in desk.read("queue.conll")
