import subprocess
import sys
from dataclasses import replace
from itertools import count, islice, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phraseproj_cp import InputError, Phrase, Sentence, Settings, project, project_stream
from phraseproj_cp.core.addresses import is_connected

CROSSED = Sentence(
    list("abc"), [Phrase(0, 2, "X"), Phrase(2, 3, "Y")], list("pqr"), [(0, 0), (1, 2), (2, 1)]
)


def by_links(sentence, **more):
    return project(sentence, Settings(objective="links", **more))


def nodes(*addresses):
    return [Phrase(k, k + 1, nodes=(address,)) for k, address in enumerate(addresses)]


def test_a_covering_span_is_repaired_by_dropping_one_link():
    result = by_links(CROSSED)
    assert (result.status, result.spans) == ("optimal", [(0, 1), (1, 2)])
    assert (result.objective, result.bound, result.dropped_links) == (2, 2, [(1, 2)])
    assert result.confidence == [0.5, 1.0]


def test_repeated_links_count_once():
    assert by_links(replace(CROSSED, links=[*CROSSED.links, (1, 2), (1, 2)])).spans == [
        (0, 1),
        (1, 2),
    ]


def test_bfs_can_list_its_solutions():
    result = by_links(CROSSED, solver="bfs", on_infeasible="skip", list_solutions=True)
    assert sorted(result.solutions) == [[(0, 1), (1, 2)], [(2, 3), (1, 2)]]
    assert result.solutions_complete


def test_skip_names_the_phrases_to_blame():
    sentence = Sentence(
        list("abcd"), nodes("0", "0.0", "0.1", "0.2"), list("pq"), [(0, 0), (1, 0), (2, 1)]
    )
    result = by_links(sentence, on_infeasible="skip")
    assert (result.status, result.accepted, result.objective) == ("infeasible", False, None)
    assert result.reasons == ["conflict", "conflict", "sentence_skipped", "no_link"]


def test_drop_ranks_phrases_before_links():
    sentence = Sentence(
        list("ab"),
        [Phrase(0, 1), Phrase(1, 2)],
        list("pqrst"),
        [(0, j) for j in range(5)] + [(1, 2)],
    )
    result = by_links(sentence, on_infeasible="drop")
    assert (result.spans, result.objective, result.phrases_bound) == ([(0, 2), (2, 3)], 3, 2)


@pytest.mark.parametrize(
    ("addresses", "spans"),
    [
        (("0.0", "0.0.1"), [(0, 1), (0, 1)]),
        (("0.0", "0.1"), [(0, 1), None]),
        (("0", "0.0.0"), [(0, 1), None]),
    ],
)
def test_rivals_merge_only_where_an_edge_joins_them(addresses, spans):
    assert by_links(Sentence(list("ab"), nodes(*addresses), ["p"], [(0, 0), (1, 0)])).spans == spans


def test_under_outermost_the_longest_of_overlapping_phrases_wins():
    phrases = [Phrase(1, 2, "IN"), Phrase(0, 2, "OUT"), Phrase(1, 3, "LATE")]
    result = by_links(
        Sentence(list("abc"), phrases, list("pqr"), [(0, 0), (1, 1), (2, 2)]), overlaps="outermost"
    )
    assert (result.spans, result.reasons) == ([None, (0, 2), None], ["nested", None, "nested"])


def test_min_confidence_withholds_spans_and_min_coverage_sentences():
    result = by_links(CROSSED, min_confidence=0.6, min_coverage=0.6)
    assert (result.spans, result.reasons[0], result.accepted) == (
        [None, (1, 2)],
        "low_confidence",
        False,
    )
    assert by_links(CROSSED, min_confidence=0.6, min_coverage=0.5).accepted


@pytest.mark.parametrize("objective", ["links", "logprob"])
@pytest.mark.parametrize("links", [None, []])
def test_empty_sides_and_no_phrases_are_optimal(objective, links):
    sentences = [
        Sentence([], [], [], links),
        Sentence(["a"], [], ["p"], links),
        Sentence(["a"], [Phrase(0, 1)], [], links),
    ]
    results = list(project_stream(sentences, Settings(objective=objective)))
    assert [(r.status, r.spans) for r in results] == [
        ("optimal", []),
        ("optimal", []),
        ("optimal", [None]),
    ]


def test_a_stream_is_read_lazily():
    read = count()
    results = project_stream((CROSSED for _ in read), Settings(objective="links"))
    assert len(list(islice(results, 300))) == 300
    assert next(read) < 1000


def test_a_paragraph_of_2000_tokens_is_projected():
    words = [f"w{k}" for k in range(2000)]
    phrases = [Phrase(k, k + 2, "X") for k in range(0, 2000, 5)]
    result = project(Sentence(words, phrases, words, [(k, k) for k in range(2000)]))
    assert (result.status, result.spans) == ("optimal", [phrase.place for phrase in phrases])


def test_with_no_time_to_score_the_answer_is_valid_and_unproved():
    result = project(CROSSED, Settings(time_limit=1e-6))
    assert (result.status, result.objective, result.spans[1]) == ("feasible", None, (1, 2))


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"links": [(0, 3)]}, "link 0-3 is out of range"),
        ({"links": [(-1, 0)]}, "out of range"),
        ({"phrases": [Phrase(2, 2)]}, "is empty"),
        ({"translation": "p q r"}, "lists of tokens"),
        ({"translation": ["p"] * 5001}, "limit of 5,000"),
    ],
)
def test_a_bad_sentence_is_refused(change, complaint):
    with pytest.raises(InputError, match=f"sentence 1: .*{complaint}"):
        project(replace(CROSSED, **change))


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"solver": "cpsta"}, "Did you mean 'cpsat'"),
        ({"time_limit": float("nan")}, "Give a number"),
        ({"workers": True}, "whole number"),
        ({"min_coverage": 80}, "0 to 1"),
        ({"objective": "links", "recover": True}, "needs --objective logprob"),
    ],
)
def test_a_bad_setting_is_refused(values, complaint):
    with pytest.raises(InputError, match=complaint):
        Settings(**values)


@st.composite
def sentences(draw):
    tokens = draw(st.lists(st.sampled_from(["cat", "Oslo", "the", ","]), min_size=4, max_size=4))
    translation = draw(st.lists(st.sampled_from(["gato", "Oslo", "el"]), min_size=1, max_size=3))
    links = st.lists(st.tuples(st.integers(0, 3), st.integers(0, len(translation) - 1)), max_size=5)
    return Sentence(
        tokens,
        nodes(*draw(st.permutations(["0", "0.0", "0.1", "0.0.0"]))),
        translation,
        draw(links),
    )


@pytest.mark.parametrize(
    ("scoring", "policy"),
    list(
        product(
            [{"objective": "links"}, {"recover": False}, {"recover": True}],
            ["skip", "drop", "merge"],
        )
    ),
)
@settings(max_examples=8)
@given(corpus=st.lists(sentences(), min_size=3, max_size=6))
def test_solvers_agree_after_recovering_and_merging(corpus, scoring, policy):
    outcomes = []
    for solver in ("auto", "cpsat", "bfs"):
        results = list(
            project_stream(corpus, Settings(solver=solver, on_infeasible=policy, **scoring))
        )
        outcomes.append([(result.status, result.objective) for result in results])
        for sentence, result in zip(corpus, results):
            assert result.status in ("optimal", "infeasible")
            assert scoring.get("recover") or not result.proposed_links
            for group in result.merged:
                assert is_connected(sentence.phrases[k].nodes[0] for k in group)
    assert outcomes[0] == outcomes[1] == outcomes[2]


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "phraseproj_cp", "project", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "phraseproj_cp.settings" in imported
    assert not imported & {"numpy", "numba", "ortools", "torch", "matplotlib", "yaml", "penman"}
