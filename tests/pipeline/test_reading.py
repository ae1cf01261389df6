import bz2
import gzip
import lzma
import os
import subprocess
import sys
from pathlib import Path

import pytest

ANNOTATED = "a B-X\nb O\n\nc B-Y\n"
TRANSLATION = "p q r\ns t\n"
LINKS = "0-2 1-0\n0-1\n"
EXPECTED = "p\tO\nq\tO\nr\tB-X\n\ns\tO\nt\tB-Y\n\n"


@pytest.mark.parametrize(
    ("translation", "links"),
    [
        (TRANSLATION + "\n \n", LINKS + "\n\n"),
        ("\ufeffp\tq  r \r\ns t", "\ufeff1-0, 0-2 0-2\r\n0?1"),
        (TRANSLATION, "0p2\t1-0\n0-1\n"),
    ],
)
def test_lines_as_people_save_them_read_like_clean_ones(desk, translation, links):
    assert desk.project(ANNOTATED, translation, links) == EXPECTED


def test_only_a_line_end_ends_a_sentence(desk):
    desk.project(ANNOTATED, "p\u2028 q\x85\u00a0q r\ns t\n", LINKS)
    assert desk.records("report")[0]["translation"] == ["p\u2028", "q\x85\u00a0q", "r"]


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        (
            (ANNOTATED, "p q r\n", LINKS),
            "translation:1: the file ends after 1 sentences, but annotated has 2",
        ),
        (
            (ANNOTATED, TRANSLATION, LINKS + "\n0-0\n"),
            "links:4: the file goes on after the 2 sentences",
        ),
        ((ANNOTATED, TRANSLATION, ""), "links:1: the file is empty"),
        (("\n", TRANSLATION, LINKS), "annotated:1: the file is empty"),
        ((ANNOTATED, TRANSLATION, "2-0\n1-0\n"), "sides are swapped"),
        ((ANNOTATED, TRANSLATION, "1-3\n1-2\n"), "one-based"),
        (
            (ANNOTATED, TRANSLATION, "0-0\n0-9\n"),
            "links:2: link 0-9 is out of range for 1 annotated and 2 translation tokens. It looks as if the links were made on another tokenisation",
        ),
        ((ANNOTATED, "p\u00a0q r\ns t\n", LINKS), "such as a no-break one"),
        ((ANNOTATED, TRANSLATION, "0-0\n0:1\n"), "links:2: '0:1' is not a link"),
        ((ANNOTATED, b"p q r\ns \xe9\n", LINKS), "translation:2: this is not UTF-8"),
        ((ANNOTATED.encode("utf-16"), TRANSLATION, LINKS), "annotated:1: this is not UTF-8"),
        (
            (ANNOTATED, "老师今天想看书。\n我很喜欢喝茶。\n", LINKS),
            "translation:1: the translation looks unsegmented",
        ),
        (("just some words\n", TRANSLATION, LINKS), "annotated:1: this is text that starts"),
        (
            (ANNOTATED, "p\n" + "x" * 5_000_000, LINKS),
            "translation:2: a sentence runs past the limit",
        ),
        (
            (ANNOTATED, TRANSLATION, "0-0 " * 20_001 + "\n\n"),
            "links:1: 20,001 links in one sentence",
        ),
    ],
    ids=range(15),
)
def test_bad_input_gets_one_message_and_leaves_earlier_output_alone(desk, files, complaint):
    desk.write("out", "earlier")
    assert complaint in desk.refused(*desk.command(*files))
    assert desk.read("out") == "earlier"
    assert sorted(os.listdir()) == ["annotated", "links", "out", "translation"]


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("-o ./links", "also an input"),
        ("-o alias", "also an input"),
        ("--report out", "also another output"),
        ("--save-lexicon annotated", "also an input"),
        ("-o nowhere/out", "folder is missing"),
        ("-o .", "this is a folder"),
        ("--links absent", "absent: cannot be read"),
    ],
)
def test_bad_paths_are_refused(desk, flags, complaint):
    os.symlink("translation", "alias")
    assert complaint in desk.refused(*desk.command(ANNOTATED, TRANSLATION, LINKS, flags))


@pytest.mark.parametrize(("suffix", "codec"), [("gz", gzip), ("xz", lzma), ("bz2", bz2)])
def test_compressed_files_are_read_and_written(desk, suffix, codec):
    plain = desk.generated("in", 600, phrases=2)
    desk.write(f"in.{suffix}", packed := codec.compress(Path(plain).read_bytes()))
    for end in ("", f".{suffix}"):
        desk.ok("project", f"in{end}", "-o", f"out{end}", "--objective", "links", "--workers", 1)
    assert codec.decompress(Path(f"out.{suffix}").read_bytes()) == Path("out").read_bytes()
    desk.write(f"in.{suffix}", packed[:-20])
    assert "Check that it is whole" in desk.refused("project", f"in.{suffix}", "-o", "out")


def test_pipes_work_in_and_out_even_when_there_is_learning_to_do(desk):
    words = [
        "project",
        "-",
        desk.write("t", TRANSLATION),
        "--links",
        desk.write("l", LINKS),
        "-o",
        "-",
    ]
    done = subprocess.run(
        [sys.executable, "-m", "phraseproj_cp", *words],
        input=ANNOTATED,
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout == EXPECTED


def test_skipped_bad_records_are_reported_and_the_files_stay_in_step(desk):
    assert (
        desk.project(ANNOTATED, TRANSLATION, "0-7\n0-1\n", "--skip-invalid --comments")
        == "# id = 2\ns\tO\nt\tB-Y\n\n"
    )
    first, second = desk.records("report")
    assert (first["status"], second["status"]) == ("invalid", "optimal")
    assert first["error"].startswith("links:1: link 0-7")


def uneven(shift):
    sizes = [3 + (k * k * 7) % 23 for k in range(60)]
    annotated = "".join("w B-X\n" * size + "\n" for size in sizes)
    shifted = sizes[shift:] + sizes[:shift]
    return annotated, "".join("v " * size + "\n" for size in shifted), shifted


def test_a_shifted_translation_is_refused_even_where_its_links_fit(desk):
    annotated, translation, _ = uneven(1)
    command = desk.command(annotated, translation, "0-0\n" * 60)
    assert "looks shifted from about sentence 1" in desk.refused(*command)


def test_shifted_links_are_named_as_the_cause(desk):
    annotated, translation, _ = uneven(0)
    links = "".join(f"0-0 {size - 1}-{size - 1}\n" for size in uneven(1)[2])
    assert "the links look shifted by a line" in desk.refused(
        *desk.command(annotated, translation, links)
    )
    assert "warning" not in desk.ok(*desk.command(annotated, translation, "0-0\n" * 60)).err
