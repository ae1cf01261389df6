"""AMR as parsers write and read it."""

import importlib.util
import sys
from types import SimpleNamespace

import pytest

from phraseproj_cp import read, transfer

TOKENS = "Lea saw San Juan de Luz , not San Remo"
GRAPH = """(s / see-01
    :ARG0 (p / person :name (n / name :op1 "Lea"))
    :ARG1 (c / city :name (m / name :op1 "San" :op2 "Juan" :op3 "de" :op4 "Luz"))
    :ARG2 (d / city :polarity - :name (k / name :op1 "San" :op2 "Remo")))
"""
# A parser's id of each node, its value, its parent and role, its JAMR address, and its span.
NODES = [
    ("0", "San", "k op1", "0.2.1.0", "8-10"),
    ("1", "San", "m op1", "0.1.0.0", "2-6"),
    ("s", "see-01", "", "0", "1-2"),
    ("p", "person", "s ARG0", "0.0", "0-1"),
    ("2", "-", "d polarity", "0.2.0", "7-8"),
    ("3", "Lea", "n op1", "0.0.0.0", "0-1"),
    ("n", "name", "p name", "0.0.0", "0-1"),
]


def parsed():
    lines = [f"# ::tok {TOKENS}"]
    lines += [f"# ::node\t{name}\t{value}\t{span}" for name, value, _, _, span in NODES]
    for name, value, above, _, _ in NODES:
        if above:
            parent, role = above.split()
            lines.append(f"# ::edge\tx\t{role}\t{value}\t{parent}\t{name}\t")
    return "\n".join([*lines, GRAPH])


def spans_by_address(*files):
    return [
        {
            node: phrase.place
            for phrase in sentence.phrases
            if not phrase.label
            for node in phrase.nodes
        }
        for sentence in read(*files)
    ]


EXPECTED = {address: tuple(map(int, span.split("-"))) for *_, address, span in NODES}


@pytest.mark.parametrize("name", ["jamr", "ibm"])
def test_a_parsers_nodes_come_back_from_its_own_text(desk, name):
    desk.write("text", f"{TOKENS} too\n")
    flags = "--min-parallel", 0, "--no-recover", "--output-format", name
    desk.ok("project", desk.write("in", parsed()), "text", "-o", "out", *flags)
    assert spans_by_address("out", "text") == [EXPECTED]


@pytest.fixture
def ibm(monkeypatch):
    """IBM's own reader. Its networks, its debugger and its plots are not needed to read."""
    if not importlib.util.find_spec("transition_amr_parser"):
        pytest.skip("needs: pip install --no-deps transition-neural-parser")
    unused = SimpleNamespace(set_trace=pytest.fail, plot_graph=None)
    for name in ("torch_scatter", "ipdb", "transition_amr_parser.plots"):
        monkeypatch.setitem(sys.modules, name, unused)
    return importlib.import_module("transition_amr_parser.amr").AMR.from_penman


def as_ibm_reads(ibm, text):
    """Each aligned node's value and span, sorted."""
    graphs = [ibm(block + "\n") for block in text.strip().split("\n\n")]
    return [
        sorted((graph.nodes[name], tokens) for name, tokens in (graph.alignments or {}).items())
        for graph in graphs
    ]


def test_ibms_reader_finds_spans_of_any_length(desk, ibm):
    desk.ok("convert", desk.write("in", parsed()), "--output-format", "ibm", "-o", "out")
    expected = sorted((value, [*range(*EXPECTED[address])]) for _, value, _, address, _ in NODES)
    assert as_ibm_reads(ibm, desk.read("out")) == [expected]


def test_ibms_reader_takes_all_of_the_little_prince(desk, ibm, corpora):
    folder = corpora / "little-prince"
    job = "project", folder / "en.jamr.amr", folder / "zh.tok.txt", "--objective", "links"
    job += "--links", folder / "en-zh.gdfa.links", "--overlaps", "outermost"
    desk.ok(*job, "-o", "out", "--output-format", "ibm")
    desk.ok(*job, "-o", "out.jamr")
    meant = []
    for block in desk.read("out.jamr").strip().split("\n\n"):
        cells = [line.split("\t")[2:] for line in block.split("\n") if line.startswith("# ::node")]
        spans = [(value, span.split("-")) for value, span in cells if span]
        meant.append(
            sorted((value.strip('"'), [*range(int(a), int(b))]) for value, (a, b) in spans)
        )
    assert len(meant) == 1562
    assert as_ibm_reads(ibm, desk.read("out")) == meant


def test_docamrs_separator_stays_one_token(desk):
    graph = "# ::tok Ana ran . <next_sent> Omar sat .\n# ::alignments 1-2|0.0\n"
    desk.write("in.amr", graph + "(d / document :snt1 (r / run-02))\n")

    def translator(texts, *languages):
        return [
            t.replace("ran", "corrió").replace("sat", "paró").replace("next", "otra") for t in texts
        ]

    transfer("in.amr", "es", "data", translator=translator)
    assert "# ::tok Ana corrió . <next_sent> Omar paró .\n" in desk.read("data/es/in.amr")


def test_chinese_amr_is_refused_by_name(desk):
    desk.write("in", "# ::snt 鸟 飞\n# ::wid x1_鸟 x2_飞\n(x2 / 飞-01\n    :arg0() (x1 / 鸟))\n")
    assert "Chinese AMR" in desk.refused("text", "in")
