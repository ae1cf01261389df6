"""What a run knows to be wrong, it leaves out or refuses."""

import random
from pathlib import Path

import pytest

from phraseproj_cp import InputError, Projector, Settings, project_stream, read, write

PEOPLE = ["Aino", "Bashir", "Chiara", "Dmitri", "Esther", "Farid", "Greta", "Hamid", "Ingrid"]
DEEDS = {
    "reads a long book": "liest ein langes Buch",
    "sleeps": "schläft",
    "buys fresh bread at the market every morning": "kauft jeden Morgen frisches Brot am Markt",
    "drinks cold water": "trinkt kaltes Wasser",
    "writes a letter to the old teacher": "schreibt dem alten Lehrer einen Brief",
    "waits outside": "wartet draußen",
}
TIMES = {"": "", "today": "heute", "on quiet days": "an ruhigen Tagen", "again": "wieder"}
JOB = "project", "en", "de", "-o", "out"


def corpus(desk, size):
    """Writes the annotated file, and gives its translations."""
    rng, blocks, lines = random.Random(3), [], []
    for _ in range(size):
        who, deed, time = rng.choice(PEOPLE), rng.choice([*DEEDS]), rng.choice([*TIMES])
        rows = [f"{who} B-PER", *(f"{word} O" for word in f"{deed} {time} .".split())]
        blocks.append("\n".join(rows) + "\n\n")
        lines.append(f"{who} {DEEDS[deed]} {TIMES[time]}".strip() + ".")
    desk.write("en", "".join(blocks))
    return lines


def translated(desk, lines):
    desk.write("de", "".join(f"{line}\n" for line in lines))


def count(desk):
    return desk.read("out").count("\n\n")


def test_a_few_empty_and_untranslated_pairs_are_left_out_and_counted(desk):
    lines = corpus(desk, 10)
    lines[2], lines[6] = "", desk.ok("text", "en").out.split("\n")[6]
    translated(desk, lines)
    assert "2 pairs are left out" in desk.ok(*JOB).err
    assert count(desk) == 8
    assert "2 of 10 records" in desk.refused(*JOB, "--max-left-out", 0.1)


def test_over_a_fifth_stops_the_run_and_leaves_the_earlier_output(desk):
    lines = corpus(desk, 300)
    translated(desk, lines)
    desk.ok(*JOB)
    before = desk.read("out")
    translated(desk, [*lines[:150], *lines[151:], "Ende."])
    assert "looks shifted from about sentence 15" in desk.refused(*JOB)
    assert desk.read("out") == before
    assert sorted(path.name for path in Path().iterdir()) == ["de", "en", "out"]
    for flags in (("--max-left-out", 0.6), ("--min-parallel", 0.5)):
        desk.ok(*JOB, *flags)
        assert 145 <= count(desk) <= 160
    desk.ok(*JOB, "--min-parallel", 0)
    assert count(desk) == 300


@pytest.mark.parametrize("size", [8, 25])
def test_a_small_file_that_is_shifted_is_refused(desk, size):
    lines = corpus(desk, size)
    translated(desk, lines)
    desk.ok(*JOB)
    translated(desk, [*lines[1:], "Ende."])
    assert f"{size} of {size} records" in desk.refused(*JOB)


def test_a_program_is_stopped_as_the_command_is(desk):
    lines = corpus(desk, 4)
    translated(desk, ["", "", *lines[2:]])
    sentences = list(read("en", "de"))
    with pytest.raises(InputError, match="2 of 4 records"):
        write("out", sentences, project_stream(sentences))
    assert not Path("out").exists()
    write("out", sentences, project_stream(sentences, Settings(max_left_out=0.5)))
    assert count(desk) == 2
    with pytest.raises(InputError, match="no sentence to write"):
        write("out", [], [])
    with pytest.raises(InputError, match="min_parallel=0"):
        Projector(Settings()).project_text("Aino waits outside", [], "Aino waits outside")


def test_links_that_are_shifted_are_refused_though_all_are_in_range(desk):
    sizes = [random.Random(seed).randrange(2, 12) for seed in range(41)]
    records = [{"tokens": ["a"] * (size + 12), "spans": [], "translation": "x"} for size in sizes]
    links = [f"{size}-0\n" for size in sizes]
    desk.ok(*desk.command(records[:-1], None, "".join(links[:-1])))
    shifted = desk.command(records[:-1], None, "".join(links[1:]))
    assert "the links look shifted by a line" in desk.refused(*shifted)


@pytest.mark.parametrize("theirs", ["bcd", "abd", "bac"])
def test_ids_that_clash_are_refused_and_another_order_is_not(desk, theirs):
    desk.write("en", [{"id": name, "text": name.upper(), "spans": []} for name in "abc"])
    desk.write("de", [{"id": name, "text": name * 2} for name in theirs])
    if sorted(theirs) == [*"abc"]:
        desk.ok(*JOB)
        assert [record["text"] for record in desk.records("out")] == ["aa", "bb", "cc"]
    else:
        assert "share only some of their ids" in desk.refused(*JOB)


@pytest.mark.parametrize("row", ["{k}\t{line}", "A text\t{line}", "{k},{line}", '"x";"{line}"'])
def test_a_table_is_not_read_as_translations_unless_the_user_says_so(desk, row):
    translated(desk, [row.format(k=k, line=line) for k, line in enumerate(corpus(desk, 3))])
    assert "pass --translation-format text" in desk.refused(*JOB)
    desk.ok(*JOB, "--translation-format", "text")


def test_questions_are_never_written_untranslated(desk):
    answers = {"text": ["Aino"], "answer_start": [0]}
    desk.write(
        "en", [{"context": "Aino sleeps.", "question": "Who sleeps here?", "answers": answers}]
    )
    translated(desk, ["Aino schläft."])
    assert "lacks this record's questions" in desk.refused(*JOB)
    translated(desk, ["Aino schläft.", "Who sleeps here?"])
    assert "a question that has no sound translation: 1" in desk.refused(*JOB)
    translated(desk, ["Aino schläft.", "Wer schläft hier?"])
    desk.ok(*JOB)


@pytest.mark.parametrize(
    ("annotated", "line", "tokens"),
    [
        ("Aino , our guide , waits .", "Aino, die Dr. heißt, wartet.", "Aino , die Dr. heißt , wartet ."),
        ("Aino , our guide , waits .", "Aino , z.B. 50% , wartet .", "Aino , z.B. 50% , wartet ."),
        ("Aino, our guide, waits.", "Aino, die Chefin, wartet.", "Aino, die Chefin, wartet."),
    ],
)  # fmt: skip
def test_a_raw_translation_is_tokenised_like_the_annotated_side(desk, annotated, line, tokens):
    desk.write("en", [{"tokens": annotated.split(), "spans": [[0, 1, "PER"]]}])
    translated(desk, [line])
    desk.ok(*JOB)
    assert desk.records("out")[0]["tokens"] == tokens.split()
    desk.ok(*JOB, "--links", desk.write("links", "0-0\n"))
    assert desk.records("out")[0]["tokens"] == line.split()


def test_a_translation_may_have_a_line_for_each_start_of_a_document(desk):
    desk.write(
        "en", "-DOCSTART- O\n\nAino B-PER\nsleeps O\n\n-DOCSTART- O\n\nFarid B-PER\nwaits O\n"
    )
    for lines in (
        ["Aino schläft", "Farid wartet"],
        ["Anfang", "Aino schläft", "Anfang", "Farid wartet"],
    ):
        translated(desk, lines)
        desk.ok(*JOB)
        assert desk.read("out").split()[::2] == [
            "-DOCSTART-",
            "Aino",
            "schläft",
            "-DOCSTART-",
            "Farid",
            "wartet",
        ]
