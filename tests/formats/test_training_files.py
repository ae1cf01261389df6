"""AMR output for training a parser."""

from pathlib import Path

import penman
import pytest
from penman import surface

import phraseproj_cp
from phraseproj_cp import Settings

GRAPH = """(v / visit-01 :polarity -
  :ARG0 (p / person :name (n / name :op1 "Ada" :op2 "Byron"))
  :ARG1 (c / city :poss p))"""
BLOCK = f"# ::id a\n# ::tok Ada Byron never visits her city\n# ::alignments 0-2|0.1+0.1.0+0.1.0.0+0.1.0.1 2-3|0.0 3-4|0 *4-5|0.1 5-6|0.2\n{GRAPH}\n"
CHINESE, LINKS = "艾达 从不 去 她 的 城市\n", "0-0 1-0 2-1 3-2 4-3 5-5\n"


def phrases(path):
    (sentence,) = phraseproj_cp.read(path, "translation")
    return sorted((p.start, p.end, p.label, sorted(p.nodes)) for p in sentence.phrases)


def test_penman_reads_every_isi_marker_and_so_do_we(desk):
    graph = penman.decode(desk.project(BLOCK, CHINESE, LINKS, "--output-format isi"))
    marked = {value: marker.indices for (_, _, value), marker in surface.alignments(graph).items()}
    names = dict.fromkeys(["person", "name", '"Ada"', '"Byron"'], (0,))
    assert marked == names | {"-": (1,), "visit-01": (2,), "p": (3,), "city": (5,)}
    assert graph.metadata["tok"] == CHINESE.strip()
    from_markers = phrases("out")
    desk.project(BLOCK, CHINESE, LINKS)
    assert from_markers == phrases("out")


def test_names_take_their_spans_tokens_on_request(desk):
    assert GRAPH in desk.project(BLOCK, CHINESE, LINKS)
    out = desk.project(BLOCK, CHINESE, LINKS, "--names translation")
    assert GRAPH.replace('"Ada" :op2 "Byron"', '"艾达"') in out
    assert phrases("out")[0] == (0, 1, "", ["0.1", "0.1.0", "0.1.0.0"])


def test_jamr_files_stay_in_step_when_a_translation_is_empty(desk):
    out = desk.project(
        f"{BLOCK}\n{BLOCK}", f"\n{CHINESE}", f"\n{LINKS}", "--jamr-files --min-parallel 0"
    )
    assert (out.count("# ::tok "), desk.read("out.aligned")) == (1, out)
    assert desk.read("out.aligned.no_opN") == out.replace(":op1", ":op").replace(":op2", ":op")
    assert desk.read("out.snt") == desk.read("out.snt.tok") == CHINESE
    assert desk.read("out.snt.deps").startswith(
        "1\t艾达\t_\tX\tX\t_\t0\troot\t_\t_\n2\t从不\t_\tX\tX\t_\t1\tdep\t_\t_\n"
    )
    assert (
        desk.read("out.snt.IllinoisNER")
        == "".join(f"{token}\tO\n" for token in CHINESE.split()) + "\n"
    )
    assert [entry["written"] for entry in desk.records("report")] == [False, True]


def test_parses_are_passed_on_if_they_have_the_translations_tokens(desk):
    rows = "".join(
        f"{k}\t{token}\t_\tNOUN\tNN\t_\t3\tnsubj\t_\t_\n"
        for k, token in enumerate(CHINESE.split(), 1)
    )
    desk.project(
        BLOCK,
        CHINESE,
        LINKS,
        "--jamr-files --parses " + desk.write("parses", f"# text = x\n{rows}\n"),
    )
    assert desk.read("out.snt.deps") == rows + "\n"
    desk.write("parses", rows.replace("城市", "城"))
    assert "parses:1: the 6 words" in desk.refused(
        *desk.command(BLOCK, CHINESE, LINKS, "--jamr-files --parses parses")
    )
    assert not list(Path().glob("*.partial"))


@pytest.mark.parametrize(
    ("graph", "expected"),
    [
        (
            '(p / person :name (n / name :op1 "A"~e.0 :op2 "B"~e.1))',
            (0, 2, "", ["0", "0.0", "0.0.0", "0.0.1"]),
        ),
        ("(d / date-entity :day 5~e.0 :month 6~e.2)", (0, 3, "", ["0", "0.0", "0.1"])),
        ("(q / mass-quantity :quant 5 :unit (g / gram~e.1))", (1, 2, "", ["0", "0.1"])),
    ],
)
def test_names_dates_and_quantities_are_grouped_with_their_words(desk, graph, expected):
    desk.write("translation", "x\n")
    assert phrases(desk.write("in", f"# ::tok a b c\n{graph}\n")) == [expected]


def test_a_node_that_english_leaves_unaligned_is_found_under_logprob_only(desk):
    verbs = {
        "go": "geh",
        "sing": "sing",
        "sleep": "schlaf",
        "read": "lies",
        "eat": "iss",
        "run": "renn",
    }
    blocks, lines = [], []
    for number, (verb, other) in enumerate(verbs.items()):
        for word, theirs in (("now", "jetzt"), ("here", "hier"), ("often", "oft")):
            who, name = (("you", "du"), ("we", "wir"), ("they", "sie"))[len(blocks) // 4 % 3]
            for node, said in ((f" :ARG0 (y / {who})", f"{name} "), ("", "")):
                blocks.append(
                    f"# ::tok {verb} {word}\n# ::alignments 0-1|0 1-2|0.0\n(v / {verb}-0{number} :mod (m / {word}){node})\n"
                )
                lines.append(f"{said}{other} {theirs}\n")
    files = desk.write("in", "\n".join(blocks)), desk.write("de", "".join(lines))
    summary = desk.ok("project", *files, "-o", "out").err
    assert desk.read("out").count("0-1|0.1") == 18
    assert "90 of 90 aligned (100.0%), 18 of them unaligned in the input" in summary
    sentences = list(phraseproj_cp.read(*files))
    assert not any(
        p.added for p in phraseproj_cp.project_stream(sentences, Settings(objective="links"))
    )
