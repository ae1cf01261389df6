"""Whole corpora, long records and bad pairs, in an invented language."""

import random
from dataclasses import replace
from itertools import accumulate, pairwise

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from phraseproj_cp import Phrase, Projector, Sentence, Settings, project_stream
from phraseproj_cp.model.align import counts


def invented(size, first_letter="b", seed=0):
    """The phrase is the first word, whose translation is said second."""
    rng = random.Random(seed)
    words = [first_letter + a + b for a in "aeiouy" for b in "fghklmnprs"]
    meaning = {
        word: "".join(chr(0x3B1 + 7 * ord(c) % 17) for c in word[::-1]) + word[0] for word in words
    }
    for _ in range(size):
        tokens = rng.sample(words, rng.randint(5, 12))
        said = [
            meaning[word]
            for word in (tokens[1], tokens[0], *rng.sample(tokens[2:], len(tokens) - 2))
        ]
        yield Sentence([*tokens, "."], [Phrase(0, 1, "X")], [*said, "."])


def as_file(desk, sentences):
    return desk.write(
        "in",
        [
            {
                "tokens": s.tokens,
                "spans": [(*p.place, p.label) for p in s.phrases],
                "translation": s.translation,
            }
            for s in sentences
        ],
    )


def share_right(projections):
    spans = [projection.spans for projection in projections]
    return spans.count([(1, 2)]) / len(spans)


@pytest.fixture
def two_topics(monkeypatch):
    monkeypatch.setattr("phraseproj_cp.pipeline.plan._FIRST_BLOCK", 512)
    return [*invented(512), *invented(4500, "c")]


def test_words_that_come_after_the_first_block_are_learned_and_kept(two_topics):
    assert share_right(project_stream(iter(two_topics))) > 0.99
    new = [*invented(100, "b", 1), *invented(100, "c", 1)]
    assert share_right(Projector.fit(two_topics).stream(new)) > 0.99
    assert share_right(Projector.fit(two_topics[:512]).stream(new)) < 0.7


def test_later_blocks_give_the_same_bytes_and_lexicon_with_any_workers(
    desk, two_topics, helpers_at_once
):
    as_file(desk, two_topics)
    for workers in (1, 2):
        desk.ok(
            "project",
            "in",
            "-o",
            "out",
            "--report",
            workers,
            "--save-lexicon",
            f"saved{workers}",
            "--workers",
            workers,
        )
    assert desk.read("1") == desk.read("2")
    assert desk.read("saved1") == desk.read("saved2")
    assert share_right(Projector.load("saved2").stream(invented(100, "c", 1))) > 0.99


def test_the_counts_of_a_whole_corpus_stay_within_their_bound(two_topics, monkeypatch):
    monkeypatch.setattr(counts, "_MOST_ROWS", 200)
    projector = Projector.fit(two_topics)
    assert len(projector._model.fitted.model.lexicon.pairs) == 200
    assert share_right(projector.stream(invented(100, "c", 1))) > 0.99


def joined(sentences):
    starts = [*accumulate((len(s.tokens) for s in sentences), initial=0)][:-1]
    tokens = [token for s in sentences for token in s.tokens]
    translation = [token for s in sentences for token in s.translation]
    return Sentence(tokens, [Phrase(at, at + 1, "X") for at in starts], translation)


def test_records_of_forty_sentences_are_as_right_as_single_ones(caplog):
    sentences = list(invented(800))
    records = [joined(sentences[k : k + 40]) for k in range(0, 800, 40)]
    found = list(project_stream(records))
    right = [
        span == (p.start + 1, p.start + 2)
        for s, own in zip(records, found)
        for p, span in zip(s.phrases, own.spans)
    ]
    assert sum(right) > 0.99 * 800
    assert {own.status for own in found} == {"optimal"}
    assert "too few" not in caplog.text


def test_a_link_across_a_cut_is_kept_where_none_may_be_proposed():
    record = joined(list(invented(20)))
    last = len(record.translation) - 2
    (found,) = project_stream(
        [replace(record, phrases=record.phrases[:1], links=[(0, last)])],
        Settings(recover=False, on_infeasible="skip"),
    )
    assert found.spans[0] == (last, last + 1)


def test_a_shifted_run_is_named_doubted_and_left_out_on_request(desk):
    sentences = list(invented(600))
    assert "warning" not in desk.ok("project", as_file(desk, sentences), "-o", "out").err
    sentences[270:330] = [
        replace(s, translation=t.translation) for s, t in pairwise(sentences[270:331])
    ]
    said = desk.ok("project", as_file(desk, sentences), "-o", "out", "--report", "report").err
    assert "not to be translations: sentences 271 to 330" in said
    assert max(entry["confidence"][0] or 0 for entry in desk.records("report")[272:328]) < 0.5
    desk.ok("project", "in", "-o", "out", "--min-parallel", 0.5)
    assert [record["id"] for record in desk.records("out")] == [*range(1, 271), *range(331, 601)]


@pytest.mark.parametrize(
    ("change", "cause", "bad"),
    [
        (
            lambda own, texts: [*texts[1:], texts[0]],
            "shifted from about sentence 1, as with a line missing",
            300,
        ),
        (lambda own, texts: random.Random(0).sample(texts, 300), "in another order", 300),
        (lambda own, texts: [*texts[:150], *texts[:149:-1]], "sentences 151 to 300", 150),
        (lambda own, texts: [s.tokens for s in own], "untranslated sentences", 300),
        (lambda own, texts: [own[0].tokens, *texts[1:]], "the original: 1 (at 1)", 1),
        (
            lambda own, texts: [[own[0].tokens[0], ",", *own[0].tokens[1:]], *texts[1:]],
            "original: 1 (at 1)",
            1,
        ),
        (lambda own, texts: [*texts[:290], *[[]] * 10], "is empty: 10 (at 291 to 300)", 10),
    ],
)
def test_bad_pairs_are_left_out_however_many_and_their_cause_is_named(desk, change, cause, bad):
    sentences = list(invented(300))
    texts = change(sentences, [s.translation for s in sentences])
    as_file(desk, [replace(s, translation=text) for s, text in zip(sentences, texts)])
    assert cause in desk.ok("project", "in", "-o", "out", "--min-parallel", 0.5).err
    assert 300 - bad <= len(desk.records("out")) <= 300 - 0.95 * bad


@pytest.mark.parametrize("size", [5, 30, 45, 80])
def test_a_small_clean_corpus_loses_nothing(size):
    assert all(
        found.accepted for found in project_stream(invented(size), Settings(min_parallel=0.5))
    )


@settings(max_examples=4, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from(["jsonl", "conll", "json", "inline"]),
    st.sampled_from([0, 20_000]),
    st.integers(1, 2),
)
def test_the_command_and_the_api_agree_whatever_the_format_the_fields_and_the_workers(
    desk, monkeypatch, name, unused, workers
):
    monkeypatch.setattr("phraseproj_cp.pipeline.plan._FIRST_BLOCK", 256)
    monkeypatch.setattr("phraseproj_cp.pipeline.plan._MOST_IN_MEMORY", 1_000_000)
    sentences = [*invented(300), *invented(300, "c")]
    rows = [
        {
            "tokens": s.tokens,
            "spans": [(*s.phrases[0].place, s.phrases[0].label)],
            "unused": "x" * unused,
        }
        for s in sentences
    ]
    desk.ok("convert", desk.write("rows", rows), "--output-format", name, "-o", "in")
    desk.write("said", "".join(" ".join(s.translation) + "\n" for s in sentences))
    desk.ok("project", "in", "said", "-o", "out", "--report", "report", "--workers", workers)
    expected = [([list(own.spans[0])], own.confidence) for own in project_stream(sentences)]
    assert [(own["spans"], own["confidence"]) for own in desk.records("report")] == expected
