"""People's downloads hold these hashes. They are those that version 0.4.0 gave."""

import pytest

from phraseproj_cp.corpus.corrections.file import read_corrections
from phraseproj_cp.formats.reader import ReadOptions

KIND = {"kind": "phraseproj-corrections"}
KNOWN = {
    "5249a899f506": KIND
    | {
        "format": 1,
        "id": "s1",
        "translation": ["a", "b"],
        "phrases": [{"start": 0, "end": 1, "label": "X", "span": [1, 2]}],
    },
    "b77d854e9a60": KIND
    | {
        "format": 2,
        "id": "7",
        "number": 7,
        "tokens": ["it's", "né"],
        "translation": ["ça", "va", "bien"],
        "phrases": [
            {
                "start": 0,
                "end": 1,
                "label": "X",
                "layer": "top",
                "span": None,
                "twin": 1,
                "inherited": True,
            },
            {
                "start": 1,
                "end": 2,
                "label": "Y",
                "nodes": ["0.1"],
                "span": [0, 2],
                "new_label": "Z",
            },
        ],
        "added": [{"span": [2, 3], "label": "W"}],
        "relations": [{"index": 0, "label": None}],
        "added_relations": [{"label": "r", "head": 0, "tail": 2}],
        "supersedes": ["abc"],
    },
    "994192e95c14": KIND
    | {
        "format": 3,
        "id": "7",
        "number": 7,
        "tokens": ["a"],
        "translation": ["b"],
        "phrases": [
            {"start": 0, "end": 1, "label": "X", "span": None, "new_label": "Y", "unchecked": True}
        ],
        "rewritten": {"text": "b c", "replaces": "d"},
        "rejected": "inherited",
        "added_relations": [{"label": "r", "head": 0, "tail": 0, "inherited": True}],
        "draft": "d1",
        "serial": 2,
    },
    "7af99a98d663": {
        "id": "w",
        "tokens": ["a", "b"],
        "spans": [[0, 1, "X"], [1, 2, "Y"]],
        "relations": [{"type": "r", "head": 0, "tail": 1}],
    },
}


@pytest.mark.parametrize("known", KNOWN)
def test_a_fingerprint_never_changes(desk, known):
    (given,) = read_corrections(desk.write("fixes", [KNOWN[known]]), ReadOptions())
    assert (given.old.fingerprint if given.old else given.decisions[0].id) == known
