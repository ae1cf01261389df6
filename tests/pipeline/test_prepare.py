"""Sentences on their way from a worker."""

import pickle

from phraseproj_cp import Phrase, Sentence
from phraseproj_cp.core.sentence import Context, Graph
from phraseproj_cp.pipeline.prepare import Prepared


def test_sentences_arrive_whole():
    graph = Graph({"0": "cat"}, [])
    sentences = [
        Sentence(
            ["a", "cat"],
            [Phrase(1, 2, "", ("0",))],
            ["gato"],
            [(1, 0)],
            [[(0, 0)]],
            id="s1",
            context=Context(graph),
        ),
        Sentence([], [], []),
        Sentence(["cat"], [Phrase(0, 1, "X", layer="animals")], ["cat", ""], id=7),
    ]
    arrived = pickle.loads(pickle.dumps(Prepared([1, 3, 4], sentences)))
    assert list(arrived) == [(1, sentences[0]), (3, sentences[1]), (4, sentences[2])]
    assert [sentence.id for sentence in arrived.sentences] == ["s1", None, 7]
    assert [sentence.context.graph for sentence in arrived.sentences] == [graph, None, None]
    assert arrived.sentences[2].phrases[0].layer == "animals"
