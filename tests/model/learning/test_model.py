"""On an invented language pair, where the right answers are known by construction."""

import json
import random
import re
from dataclasses import replace

import pytest

from benchmarks.corpora import prince_files, read
from phraseproj_cp import Phrase, Projector, Sentence, Settings, project, project_stream
from phraseproj_cp.model.align import trust

WORDS = [a + b + c for a in "bcd" for b in "aei" for c in "fgh"]
MEANING = dict(zip(WORDS, (a + b + c for a in "нпр" for b in "оуы" for c in "стц")))


def trust_in(sentences):
    return trust.weights(Projector.fit(sentences)._model.fitted.model.agreement, 1)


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
    assert spans([replace(s, links=None) for s in sentences], objective=objective) == truth


def test_wrong_links_are_overruled_only_with_recover():
    sentences, truth = invented(300, noise=0.5)
    assert spans(sentences) == truth
    assert spans(sentences, recover=False) != truth


def test_each_aligners_links_are_trusted_as_far_as_they_deserve():
    good, _ = invented(300)
    both = [replace(s, more_links=[[(i, (j + 1) % 5) for i, j in s.links]]) for s in good]
    right, wrong = Projector.fit(both)._model.fitted.model.agreement
    assert wrong < 0.1
    assert right == 0.9  # the most that any links get


def test_links_that_only_follow_word_order_earn_no_trust():
    rng = random.Random(0)
    examples = []
    for _ in range(300):  # one pair of ten words changes places, so 80% of the diagonal is right
        tokens, order = rng.sample(WORDS, 10), [1, 0, *range(2, 10)]
        diagonal = [(k, k) for k in range(10)]
        examples.append(Sentence(tokens, [], [MEANING[tokens[i]] for i in order], diagonal))
    assert trust_in(examples) == [0]


@pytest.mark.parametrize("size", [100, 700])
def test_a_lexicon_that_knows_little_does_not_overrule_the_links(corpora, size):
    sentences = read(prince_files("gdfa")._replace(first=size))
    assert trust_in(sentences)[0] > 0


def test_on_five_sentences_the_given_links_decide():
    sentences, truth = invented(5)
    assert spans(sentences) == truth


def test_a_name_is_found_by_transliteration_and_its_link_is_marked_as_proposed():
    sentence = Sentence(
        ["we", "saw", "Boris"], [Phrase(2, 3, "PER")], ["Бориса", "мы", "видели"], [(0, 1), (1, 2)]
    )
    result = project(sentence)
    assert (result.spans, result.proposed_links) == ([(0, 1)], [(2, 0)])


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
def test_a_table_in_either_direction_decides_between_two_words(desk, flag, table):
    assert "too few to learn" in desk.ok("project", desk.write("in", AMBIGUOUS), "-o", "out").err
    swapped = re.sub("[Hh]und|frisst", lambda w: "Hund" if w[0] == "frisst" else "frisst", table)
    for given, span in ((table, [1, 2, "X"]), (swapped, [0, 1, "X"])):
        desk.ok("project", "in", "-o", "out", flag, desk.write("table", given))
        assert desk.records("out")[0]["spans"] == [span]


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
        ({"format": 99}, "Upgrade"),
        ({"pairs": {"key": [1], "forward": []}}, "damaged"),
        ({"encoder": {"model": "x", "layer": 1}}, "learned with x"),
    ],
)
def test_an_unusable_saved_lexicon_is_refused(desk, change, complaint):
    job = ("project", desk.write("in", AMBIGUOUS), "-o", "out")
    desk.ok(*job, "--save-lexicon", "saved")
    desk.write("saved", json.dumps(json.loads(desk.read("saved")) | change))
    assert complaint in desk.refused(*job, "--lexicon", "saved")


@pytest.mark.parametrize("method", ["learned", "intersection", "union", "grow-diag-final-and"])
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


def test_each_way_to_symmetrize_gives_its_own_links(desk):
    """Every word has one translation but for "b", which has two: one direction misses a link."""
    rng = random.Random(0)
    sentences = [rng.sample(["b", *(f"w{k}" for k in range(12))], 4) for _ in range(300)]
    names = {f"w{k}": "nopqrstuvxyz"[k] * 3 for k in range(12)} | {"b": "ddd eee"}
    desk.write("a", "".join(" ".join(words) + "\n" for words in sentences))
    desk.write("b", "".join(" ".join(map(names.get, words)) + "\n" for words in sentences))
    links = {}
    for method in ("intersection", "grow-diag-final-and", "union"):
        desk.ok("align", "a", "b", "-o", "out", "--symmetrize", method)
        links[method] = [set(line.split()) for line in desk.read("out").splitlines()]
    one_to_one = links["intersection"]
    assert all(len({link.split("-")[0] for link in line}) == len(line) for line in one_to_one)
    for narrow, grown, wide in zip(*links.values()):
        assert narrow <= grown <= wide
    with_b = [k for k, words in enumerate(sentences) if "b" in words]
    for method in ("grow-diag-final-and", "union"):
        assert sum(len(links[method][k]) == 5 for k in with_b) > 0.8 * len(with_b)
