"""Floors a point under today's F1, so that a worse model fails."""

import pytest

from phraseproj_cp import evaluate


@pytest.mark.parametrize(
    ("annotated", "gold", "floor"),
    [
        ("europarl-ner/en.conll", "europarl-ner/es.gold.conll", 0.94),
        ("xsid/en.conll", "xsid/zh.gold.conll", 0.865),
    ],
)
def test_the_defaults_reach_their_floor(desk, corpora, annotated, gold, floor):
    desk.ok("project", corpora / annotated, corpora / gold, "-o", "out")
    assert evaluate("out", corpora / gold)["f1"] > floor
