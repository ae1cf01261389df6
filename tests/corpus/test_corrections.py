from pathlib import Path

import pytest

from phraseproj_cp import Phrase, Projector, Sentence, Settings, project_stream, read, write

RECORD = {
    "tokens": ["a", "b", "c"],
    "spans": [[0, 1, "X"], [1, 2, "Y"]],
    "translation": ["p", "q", "r", "s"],
    "links": [[0, 0], [1, 1], [1, 2]],
}
CORPUS = [
    RECORD | {"id": "one"},
    RECORD | {"id": "two"},
    RECORD | {"id": "other", "translation": list("wxyz")},
]
UNCORRECTED = [[0, 1, "X"], [1, 3, "Y"]]


def fix(name, *phrases, **more):
    listed = [
        {"start": start, "end": start + 1, "label": label, "span": span}
        for start, label, span in phrases
    ]
    return {
        "kind": "phraseproj-corrections",
        "format": 1,
        "id": name,
        "translation": RECORD["translation"],
        "phrases": listed,
    } | more


def corrected(desk, corrections, flags=""):
    desk.project(CORPUS, flags=f"--corrections {desk.write('fixes', corrections)} {flags}")
    return [record["spans"] for record in desk.records("out")]


@pytest.mark.parametrize("objective", ["links", "logprob"])
def test_a_whole_sentence_is_written_as_given_even_a_span_with_no_phrase(desk, objective):
    given = "# id = two\np B-Y\nq O\nr B-NEW\ns B-X\n"
    assert corrected(desk, given, f"--objective {objective}")[1] == [
        [0, 1, "Y"],
        [2, 3, "NEW"],
        [3, 4, "X"],
    ]


def test_without_an_id_the_text_decides_whatever_its_tokens(desk):
    given = [{"text": "wx yz", "spans": [[0, 2, "X"]]}]
    assert corrected(desk, given) == [UNCORRECTED, UNCORRECTED, [[0, 2, "X"]]]


@pytest.mark.parametrize("solver", ["auto", "cpsat", "bfs"])
def test_the_solver_places_the_rest_around_a_single_phrase(desk, solver):
    found = corrected(
        desk, [fix("one", (0, "X", [0, 2])), fix("two", (0, "X", None))], f"--solver {solver}"
    )
    assert found == [[[0, 2, "X"], [2, 3, "Y"]], [[1, 3, "Y"]], UNCORRECTED]
    assert desk.records("report")[1]["reasons"] == ["corrected", None]


@pytest.mark.parametrize(
    ("corrections", "message"),
    [
        ("# id = nine\nno O\nsuch B-X\n", "fixes:1: the correction of nine matches nothing"),
        ("# id = one\nno O\nsuch B-X\n", "the sentence with its id has another translation"),
        ([fix("one", (0, "X", [0, 9]))], "fixes:1: this correction is damaged"),
        ([fix("one", format=5)], "these corrections have format 5"),
    ],
)
def test_a_bad_correction_is_named_and_nothing_is_written(desk, corrections, message):
    assert message in desk.refused(
        *desk.command(CORPUS, flags="--corrections " + desk.write("fixes", corrections))
    )
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("corrections", "sides"),
    [
        (
            [fix("one", (0, "X", [0, 1])), fix("one", (0, "X", [0, 2]))],
            ["fixes:1 has X on 'p'", "fixes:2 has X on 'p q'"],
        ),
        ([fix("one", (0, "X", [0, 2]), (1, "Y", [1, 3]))], ["X on 'p q'", "Y on 'q r'"]),
    ],
)
def test_a_disputed_sentence_is_named_with_both_sides_and_left_out(desk, corrections, sides):
    said = desk.ok(
        *desk.command(CORPUS, flags="--corrections " + desk.write("fixes", corrections))
    ).err
    assert all(part in said for part in ["sentence one is disputed", *sides])
    assert [record["id"] for record in desk.records("out")] == ["two", "other"]


def test_a_correction_whose_phrase_is_gone_is_named(desk):
    desk.write("fixes", [fix("one", (2, "X", [0, 2]))])
    said = desk.ok(*desk.command(CORPUS, flags="--corrections fixes")).err
    assert "fixes:1: stale corrections are set aside, as their phrases are gone: 1" in said


CITIES = [f"{a}{b}burg" for a in "BDFGHK" for b in ("al", "ol", "en", "ir", "um")]
TRIPS = [
    Sentence([verb, "to", city], [Phrase(2, 3, "PLACE")], [theirs, "nach", city])
    for city in CITIES
    for verb, theirs in (("go", "geh"), ("fly", "flieg"))
]


def test_a_few_corrections_mend_the_sentences_like_them_and_are_saved_with_the_lexicon(desk):
    assert {p.spans[0] for p in project_stream(TRIPS)} == {(2, 3)}
    given = [{"tokens": s.translation, "spans": [[1, 3, "PLACE"]]} for s in TRIPS[:16:3]]
    Projector.fit(TRIPS, Settings(corrections=desk.write("fixes", given))).save("saved")
    assert {p.spans[0] for p in Projector.load("saved").stream(TRIPS)} == {(1, 3)}


def test_an_experiment_takes_corrections(desk):
    desk.write("in", CORPUS[2:])
    desk.write("gold", "w O\nx O\ny B-X\nz B-Y\n")
    desk.write(
        "config.yaml",
        "version: 1\ndatasets:\n  - {name: own, annotated: in, gold: gold}\nsettings: {corrections: gold}\n",
    )
    assert "100.0" in desk.ok("run", "config.yaml", "-o", "results").out


def test_suggestions_cover_different_errors_and_skip_what_is_corrected(desk):
    def record(name, word):
        return {
            "id": name,
            "tokens": [word, "b"],
            "spans": [[0, 1, word], [1, 2, "Y"]],
            "translation": [word, "q", "r"],
            "links": [[0, 0], [0, 2], [1, 1]],
        }

    records = [
        record(f"{word}{k}", word)
        for word, count in (("often", 6), ("twice", 4))
        for k in range(count)
    ]
    desk.project(records)
    assert desk.ok("view", "report", "--suggest", 2).out == "often0\ntwice0\n"
    desk.project(
        records,
        flags="--corrections " + desk.write("fixes", "# id = often0\noften B-often\nq B-Y\nr O\n"),
    )
    assert "often0" not in desk.ok("view", "report", "--suggest", 99).out.split()


def test_files_of_any_formats_add_up_and_a_conflict_names_both_and_their_spans(desk):
    desk.write("ann", [fix("one", (0, "X", [3, 4]))])
    desk.write("cy", "[Y : w] x y z\n\n")
    found = corrected(desk, [fix("one", (1, "Y", [0, 1]))], "--corrections ann --corrections cy")
    assert found == [[[0, 1, "Y"], [3, 4, "X"]], UNCORRECTED, [[0, 1, "Y"]]]
    desk.write("ben", "# id = one\np B-X\nq O\nr O\ns O\n")
    message = desk.ok(*desk.command(CORPUS, flags="--corrections ann --corrections ben")).err
    assert all(
        part in message for part in ("sentence one", "ann:1", "ben:1", "X on 's'", "X on 'p'")
    )


def test_a_whole_sentence_that_reaches_several_warns_and_matches_in_any_unicode_form(desk):
    twins = [RECORD | {"translation": ["é", "q", "r", "s"]}] * 2
    said = desk.ok(
        *desk.command(twins, flags="--corrections " + desk.write("f", "[X : e\u0301 q] r s"))
    ).err
    assert "reaches several sentences: 1, 2" in said
    assert [record["spans"] for record in desk.records("out")] == [[[0, 2, "X"]]] * 2


def test_a_relabelled_span_keeps_its_relation_in_the_api_too(desk):
    related = RECORD | {"relations": [{"type": "R", "head": 0, "tail": 1}]}
    settings = Settings(
        corrections=[desk.write("fixes", "[NEW : p] [Y : q r] s")], objective="links"
    )
    sentences = [*read(desk.write("in", [related]))]
    (found,) = project_stream(sentences, settings)
    assert (found.spans[0], found.new_labels, found.added) == ((0, 1), {0: "NEW"}, ())
    write("out", sentences, [found])
    written = desk.records("out")[0]
    assert (written["spans"], written["relations"]) == (
        [[0, 1, "NEW"], [1, 3, "Y"]],
        related["relations"],
    )
