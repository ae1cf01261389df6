import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phraseproj_cp import Phrase
from phraseproj_cp.formats import tags

CLEAN = "Ana\tB-PER\nLee\tI-PER\n#\tO\n\nRome\tB-geo/old-town\n"
OTHERS = "x Ana Lee\nRoma y\n", "0-1 1-2\n0-0\n"
EXPECTED = "x\tO\nAna\tB-PER\nLee\tI-PER\n\nRoma\tB-geo/old-town\ny\tO\n\n"


@pytest.mark.parametrize(
    "annotated",
    [
        CLEAN,
        CLEAN.replace("\t", "  "),
        CLEAN.replace("\t", ";").replace("\n\n", "\n;\n"),
        CLEAN.replace("\t", ",").replace("Ana", '"A,na"'),
        "\ufeff\n" + CLEAN.replace("\n", " \t\r\n") + "\r\n\r\n",
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("B-", "b-").replace("\tO", "\to"),
        "Token\tTag\n" + CLEAN,
        "Our entities\t\n\t\nToken\tTag\n" + CLEAN,
        re.sub(r"[^\t\n]+", r'"\g<0>"', CLEAN),
        "1\tAna\tx\tB-PER\t-\n2\t\ty\tI-PER\t-\n3\t#\tx\tO\t-\n\n1\tRome\tx\tB-geo/old-town\t-",
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(desk, annotated):
    assert desk.project(annotated, *OTHERS, "--output-format conll") == EXPECTED


@pytest.mark.parametrize(
    "translation",
    [
        "x\tO\nAna\tO\nLee\tB-LOC\n\nRoma\tO\ny\tO\n",
        "x\nAna\nLee\n\nRoma\ny\n",
        "# id = 1\n1\tx\t_\n2-3\tAnaLee\t_\n2\tAna\t_\n3\tLee\t_\n\n1\tRoma\t_\n2\ty\t_\n",
    ],
)
def test_only_the_tokens_of_a_conll_translation_are_read(desk, translation):
    assert desk.project(CLEAN, translation, OTHERS[1]) == EXPECTED


def test_text_whose_words_look_like_tags_is_still_text(desk):
    assert desk.project("a B-X\n\nb O\n", "O gato\nI am\n", "0-1\n\n").startswith(
        "O\tO\ngato\tB-X\n\nI\tO\n"
    )


@pytest.mark.parametrize(
    ("given", "written"),
    [
        ("I-A B-A I-A I-B", "I-B I-A I-A B-A"),
        ("B-A B-A I-A B-B", "B-B B-A I-A B-A"),
        ("S-A B-A E-A S-B", "S-B B-A E-A S-A"),
        ("U-A B-A L-A U-B", "U-B B-A L-A U-A"),
    ],
)
def test_the_output_keeps_the_tag_scheme(desk, given, written):
    output = desk.project(
        "".join(f"w {tag}\n" for tag in given.split()), "p q r s\n", "0-3 1-2 2-1 3-0\n"
    )
    assert output.split()[1::2] == written.split()


@given(
    st.lists(st.tuples(st.integers(0, 2), st.integers(1, 3), st.sampled_from(["A", "B-x"]))),
    st.sampled_from(["IOB1", "IOB2", "BIOES", "BILOU"]),
)
def test_tags_decode_to_the_phrases_that_they_encode(shapes, scheme):
    phrases, end = [], 0
    for gap, size, label in shapes:
        phrases.append(Phrase(end + gap, end := end + gap + size, label))
    marks = [(p.place, p.label) for p in phrases]
    assert tags.decode(tags.encode(marks, end, scheme, set())) == phrases


def test_documents_and_the_comments_that_still_hold_are_carried_over(desk):
    annotated = "-DOCSTART- -X- O\n\n# id = a7\n# text = Rome\n# slots: 0:4:LOC\n# intent = go\nRome NNP B-LOC\n"
    expected = "-DOCSTART-\tO\n\n# id = a7\n# text = a Roma\n# intent = go\na\tO\nRoma\tB-LOC\n\n"
    assert desk.project(annotated, "a Roma\n", "0-1\n") == expected
    assert desk.records("report")[0]["id"] == "a7"


def test_each_column_of_tags_is_a_layer_unless_a_flag_names_one(desk):
    files = "Rome NNP B-NP B-LOC\nfell VBD B-VP O\n", "cayó Roma\n", "0-1 1-0\n"
    assert desk.project(*files) == "cayó\tB-VP\tO\nRoma\tB-NP\tB-LOC\n\n"
    assert desk.project(*files, "--tag-column 4") == "cayó\tO\nRoma\tB-LOC\n\n"


def test_a_bad_row_is_refused_with_its_line(desk):
    annotated = "-DOCSTART- O\n\n\n\n" + CLEAN.replace("I-PER", "PER")
    assert "annotated:6: 'Lee\tPER' is not a row" in desk.refused(*desk.command(annotated, *OTHERS))


def test_an_empty_translation_that_is_believed_keeps_the_files_in_step(desk):
    desk.project(CLEAN, "\nRoma\n", "\n0-0\n", "--min-parallel 0")
    assert '"sentences": 2' in desk.ok("evaluate", "out", "out", "--json").out


def test_with_comments_the_sentences_that_are_not_left_out_say_which_they_are(desk):
    assert desk.project(CLEAN, OTHERS[0], "\n0-0\n", "--on-infeasible skip --comments").startswith(
        "# id = 2\nRoma\t"
    )


def test_token_column_picks_the_words_that_links_and_the_report_count(desk):
    rows = "went\tgo\tO\nhome\thouse\tB-X\n"
    for flags, tokens in (("", ["went", "home"]), ("--token-column 2", ["go", "house"])):
        assert desk.project(rows, "p q\n", "1-0\n", flags) == "p\tB-X\nq\tO\n\n"
        assert desk.records("report")[0]["tokens"] == tokens
    assert "only 3 columns" in desk.refused(
        *desk.command(rows, "p q\n", "1-0\n", "--token-column 4")
    )


def test_annotated_format_overrides_what_is_recognised(desk):
    line = "<b>go</b> [place : home]\n"
    assert desk.project(line, "p q r s\n", "0-0 1-1\n") == "p [place : q] r s\n"
    assert (
        desk.project(line, "p q r s\n", "0-0 1-1\n", "--annotated-format inline")
        == "<b>p</b> q r s\n"
    )
