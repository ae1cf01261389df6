"""On an invented language pair, where the right answers are known by construction."""

import json
import random

import numpy as np
import pytest

from benchmarks.corpora import prince_files, read
from phraseproj_cp import Phrase, Sentence, Settings, project, project_stream
from phraseproj_cp.aligners.training import Bitext
from phraseproj_cp.aligners.words import word
from phraseproj_cp.scoring.learning import Example, learn
from phraseproj_cp.scoring.model import Reader
from phraseproj_cp.scoring.signals import SIGNALS

WORDS = [a + b + c for a in "bcd" for b in "aei" for c in "fgh"]
MEANING = dict(zip(WORDS, (a + b + c for a in "нпр" for b in "оуы" for c in "стц")))


def invented(size, noise=0.0):
    """Each sentence's first word is the phrase, and the translation is shuffled."""
    rng = random.Random(1)
    sentences, truth = [], []
    for _ in range(size):
        tokens = rng.sample(WORDS, 5)
        order = rng.sample(range(5), 5)
        links = [(i, rng.randrange(5) if rng.random() < noise else j) for j, i in enumerate(order)]
        sentences.append(
            Sentence(tokens, [Phrase(0, 1, "X")], [MEANING[tokens[i]] for i in order], links)
        )
        truth.append([(order.index(0), order.index(0) + 1)])
    return sentences, truth


def spans(sentences, **settings):
    return [result.spans for result in project_stream(sentences, Settings(**settings))]


@pytest.mark.parametrize("objective", ["links", "logprob"])
def test_translations_are_learned_from_the_sentences_alone(objective):
    sentences, truth = invented(300)
    assert spans([s._replace(links=None) for s in sentences], objective=objective) == truth


def test_wrong_links_are_overruled_only_with_recover():
    sentences, truth = invented(300, noise=0.5)
    assert spans(sentences) == truth
    assert spans(sentences, recover=False) != truth


def test_each_aligners_links_are_trusted_as_far_as_they_deserve():
    good, _ = invented(300)
    both = [s._replace(more_links=[[(i, (j + 1) % 5) for i, j in s.links]]) for s in good]
    right, wrong = learn([Example(s, None) for s in both], [], neural=False).agreement
    assert wrong < 0.1
    assert right == 0.9  # the most that any links get


def test_links_that_only_follow_word_order_earn_no_trust():
    rng = random.Random(0)
    examples = []
    for _ in range(300):  # one pair of ten words changes places, so 80% of the diagonal is right
        tokens, order = rng.sample(WORDS, 10), [1, 0, *range(2, 10)]
        diagonal = [(k, k) for k in range(10)]
        examples.append(
            Example(Sentence(tokens, [], [MEANING[tokens[i]] for i in order], diagonal), None)
        )
    assert learn(examples, [], neural=False).trust(1) == [0]


@pytest.mark.parametrize("size", [100, 700])
def test_a_lexicon_that_knows_little_does_not_overrule_the_links(corpora, size):
    sentences = read(prince_files("gdfa")._replace(first=size))
    assert learn([Example(s, None) for s in sentences], [], neural=False).trust(1)[0] > 0


def test_on_five_sentences_the_given_links_decide():
    sentences, truth = invented(5)
    assert spans(sentences) == truth


def test_a_name_is_found_by_transliteration_and_its_link_is_marked_as_proposed():
    sentence = Sentence(
        ["we", "saw", "Boris"], [Phrase(2, 3, "PER")], ["Бориса", "мы", "видели"], [(0, 1), (1, 2)]
    )
    result = project(sentence)
    assert (result.spans, result.proposed_links) == ([(0, 1)], [(2, 0)])


def test_one_sentences_alignment_equals_what_training_computes():
    sentences, _ = invented(40)
    model = learn([Example(s._replace(links=None), None) for s in sentences], [], neural=False)
    bitext = Bitext([([*map(word, s.tokens)], [*map(word, s.translation)]) for s in sentences])
    lexicon = bitext.train(np.zeros(40 * 25, "f"))[0]
    padded = np.zeros((2, len(bitext.keys)), "f")
    padded[:, bitext.keys.searchsorted(lexicon.keys)] = lexicon.forward, lexicon.backward
    whole = lexicon._replace(keys=bitext.keys, forward=padded[0], backward=padded[1])
    forward, backward, *_ = bitext._emissions(whole, np.ones(40 * 25, "f"))
    alignment = Reader(model._replace(lexicon=lexicon)).read(sentences[0], None).alignment
    expected = np.log(np.maximum(forward * backward, 1))[:25] / 2
    np.testing.assert_allclose(alignment.association.ravel(), expected, atol=1e-5)


def test_the_kernels_follow_the_documented_formulas():
    sentences, _ = invented(30, noise=0.2)
    reading = Reader(learn([Example(s, None) for s in sentences], [], False)).read(
        sentences[0], None
    )
    forward, backward, association = reading.alignment
    linked = [j for i, j in sentences[0].links if i in (1, 2)]
    rows, values = reading.signals([-1, 0, 0, -1, -1], [linked], 100)
    affinity = (forward[:, 1:3].sum(1) + np.minimum(backward[1:3].sum(0), 1)) / 2
    assert len(rows) == 15 + 1
    for (_, start, end, _, _), row in zip(rows[:-1], values):
        plain = {
            "association": association[1:3, start:end].max(0).sum(),
            "claimed": np.minimum(backward[[0, 3, 4], start:end].sum(0), 1).sum(),
            "anchored": np.log(affinity[[start, end - 1]] + 0.02).sum(),
            "longer": max(np.log((end - start) / 2), 0),
            "shorter": max(np.log(2 / (end - start)), 0),
            "link_cover": reading.votes[1:3, start:end].max(1).sum(),
        }
        assert {name: row[SIGNALS.index(name)] for name in plain} == pytest.approx(plain, abs=1e-4)
    weights = np.linspace(-1, 1, len(SIGNALS), dtype="f")
    log_p = values @ weights - np.logaddexp.reduce(values @ weights)
    exact = {
        (start, end) if end else None: 1000 * p for (_, start, end, _, _), p in zip(rows, log_p)
    }
    (table,) = reading.scores(rows, values, weights, recover=True)
    assert table == pytest.approx({span: exact[span] for span in table}, abs=0.51)
    *listed, last = table
    assert last is None
    assert listed == sorted(listed, key=lambda span: (-table[span], span[1] - span[0], span))


AMBIGUOUS = [{"tokens": ["dog", "eats"], "spans": [[0, 1, "X"]], "translation": ["frisst", "Hund"]}]


@pytest.mark.parametrize(
    ("flag", "table"),
    [
        ("--dictionary", "dog\tHund\n"),
        ("--dictionary", "\ufeffEnglish;German\r\n\r\nDOG;hund\r\n"),
        ("--dictionary", 'Animals,,\nword,translation,p\n"dog","Hund","0.9",\n'),
        ("--dictionary", "dog;Hund;0,9\neats;Hund;0,001\n"),
        ("--dictionary", '"\t"\ndog\tHund\n'),
        ("--lexicon", "dog,Hund,-0.1\ndog,frisst,-6\n"),
        ("--lexicon", "<eps>\tHund\t-3.1\ndog\tHund\t-0.1\ndog\tfrisst\t-6\n"),
        ("--lexicon", "Hund dog 0.9\nfrisst NULL 0.2\n"),
        ("--lexicon", "dog ||| Hund ||| 0.1 0.1 0.9 0.5 ||| 0-0\n"),
    ],
)
def test_a_table_in_either_direction_overrules_word_order(desk, flag, table):
    assert "too few to learn" in desk.ok("project", desk.write("in", AMBIGUOUS), "-o", "out").err
    assert desk.records("out")[0]["spans"] == [[0, 1, "X"]]
    desk.ok("project", "in", "-o", "out", flag, desk.write("table", table))
    assert desk.records("out")[0]["spans"] == [[1, 2, "X"]]


@pytest.mark.parametrize(
    ("table", "line"),
    [("dog\tHund\nalone\n", 2), ("\nalone\n", 2), ("alone\nb\nc\nd\ndog\tHund\n", 1)],
)
def test_a_bad_table_is_refused_with_its_line(desk, table, line):
    assert f"table:{line}: 'alone' is not an entry" in desk.refused(
        "project", desk.write("in", AMBIGUOUS), "-o", "out", "--lexicon", desk.write("table", table)
    )


def test_parallel_text_teaches_and_a_saved_lexicon_repeats_the_result(desk):
    sentences, truth = invented(303)
    desk.write("a", "".join(" ".join(s.tokens) + "\n" for s in sentences[3:]))
    desk.write("b", "".join(" ".join(s.translation) + "\n" for s in sentences[3:]))
    desk.write(
        "in",
        [
            {"tokens": s.tokens, "spans": [[0, 1, "X"]], "translation": s.translation}
            for s in sentences[:3]
        ],
    )
    job = ("project", "in", "-o", "out", "--report")
    desk.ok(*job, "first", "--parallel-text", "a", "b", "--save-lexicon", "saved.gz")
    desk.ok(*job, "second", "--lexicon", "saved.gz")
    assert [[tuple(r["spans"][0])] for r in desk.records("first")] == truth[:3]
    assert desk.read("first") == desk.read("second")


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"format": 2}, "Upgrade"),
        ({"lifts": [[1], []]}, "damaged"),
        ({"encoder": "x"}, "learned with x"),
    ],
)
def test_an_unusable_saved_lexicon_is_refused(desk, change, complaint):
    job = ("project", desk.write("in", AMBIGUOUS), "-o", "out")
    desk.ok(*job, "--save-lexicon", "saved")
    desk.write("saved", json.dumps(json.loads(desk.read("saved")) | change))
    assert complaint in desk.refused(*job, "--lexicon", "saved")


@pytest.mark.parametrize("method", ["intersection", "union", "grow-diag-final-and"])
def test_align_writes_links_and_the_tokens_that_they_count(desk, method):
    sentences, _ = invented(300)
    desk.write("a", "".join(" ".join(s.tokens) + "\n" for s in sentences) + "alone\n")
    desk.write("b", "".join(" ".join(s.translation) + "\n" for s in sentences) + "\n")
    desk.ok(
        "align", "a", "b", "-o", "out", "--tokens", "tokens", "--symmetrize", method, "--workers", 1
    )
    assert (
        desk.read("out")
        == "".join(" ".join(f"{i}-{j}" for i, j in sorted(s.links)) + "\n" for s in sentences)
        + "\n"
    )
    assert desk.read("tokens").endswith("\nalone ||| \n")
