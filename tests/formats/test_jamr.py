import re

import penman
import pytest

GRAPH = '(w / want-01\n   :ARG0 (c / cat :name "a) #b")\n   :ARG1 (e / eat-01 :ARG0 c :polarity -))'
TOK = "# ::tok cat wants not eat\n"
BLOCK = f"# ::id s1 ::date today\n# ::snt Cat wants not eat\n{TOK}# ::alignments 0-1|0.0 1-2|0 2-3|0.1.0 3-4|0.1 ::annotator x ::date 2020\n{GRAPH}\n"
REVERSED = "p q r s\n", "0-3 1-2 2-1 3-0\n"
ITEMS = {"3-4|0.0", "2-3|0", "1-2|0.1.0", "0-1|0.1"}


def items(output):
    (line,) = re.findall("(?m)^# ::alignments (.*) ::annotator .* ::date .+$", output)
    return set(line.split())


def test_the_output_speaks_of_the_translation_and_keeps_the_graph_as_written(desk):
    nodes = "# ::node\t0\twant-01\t1-2\n# ::node\t0.0\tcat\t0-1\n# ::root\t0\twant-01\n# ::edge\twant-01\tARG0\tcat\t0\t0.0\t\n"
    block = BLOCK.replace("(w /", nodes + "(w /")
    assert desk.project("# a header\n\n" + block, "p q r s\n", "1-2 2-1 3-0\n") == (
        "# ::id s1 ::date today\n# ::snt p q r s\n# ::tok p q r s\n"
        "# ::annotated-snt Cat wants not eat\n# ::annotated-tok cat wants not eat\n"
        "# ::alignments 2-3|0 1-2|0.1.0 0-1|0.1 ::annotator phraseproj-cp ::date 2020\n"
        + nodes.replace("1-2", "2-3").replace("0-1", "")
        + GRAPH
        + "\n\n"
    )


@pytest.mark.parametrize(
    "annotated",
    [
        BLOCK,
        "\ufeff\n\n" + BLOCK.replace("\n", "\r\n") + " \r\n\r\n",
        "A title\n\n" + BLOCK.rstrip(),
        BLOCK.replace(TOK, TOK + "# ::alignments 0-4|0\n"),
        f"{TOK}# ::alignments 0-1.1 1-1 2-1.2.2 2-1.2.2.r 3-1.2\n{GRAPH}",
        f'# ::tokens ["cat", "wants", "not", "eat"]\n# ::alignments 0-1.1 1-1 2-1.2.2 3-1.2\n{GRAPH}',
        TOK
        + GRAPH.replace("want-01", "want-01~e.1")
        .replace("cat", "cat~e.0")
        .replace("-)", "-~e.2)")
        .replace("eat-01", "eat-01~3")
        .replace(":ARG1", ":ARG1~e.2"),
        f"{TOK}# ::node\t0\tw\t1-2\n# ::node\t0.0\tc\t0-1\n# ::node\t0.1\te\t3-4\n# ::node\t0.1.0\t-\t2-3\n{GRAPH}",
    ],
    ids=["clean", "windows", "title", "last wins", "isi", "amrlib", "markers", "node lines"],
)
def test_every_way_of_stating_alignments_gives_the_same_items(desk, annotated):
    output = desk.project(annotated, *REVERSED)
    assert items(output) == ITEMS
    assert output.endswith(GRAPH + "\n\n")


def test_nodes_named_by_variable_get_addresses(desk):
    annotated = f"{TOK}# ::node\tw\twant-01\t1-2\n# ::node\te\teat-01\t3-4\n{GRAPH}"
    assert items(desk.project(annotated, *REVERSED)) == {"2-3|0", "0-1|0.1"}


def test_a_coreference_keeps_its_star_and_merged_phrases_share_an_item(desk):
    annotated = f"{TOK}# ::alignments *0-1|0.0 2-3|0.1.0 3-4|0.1\n{GRAPH}"
    assert items(desk.project(annotated, "p q\n", "0-0 2-1 3-1\n")) == {"*0-1|0.0", "1-2|0.1+0.1.0"}


def test_a_disconnected_item_is_split_so_that_jamr_drops_nothing_silently(desk):
    annotated = f"{TOK}# ::alignments 0-1|0.0+0.1+0.1.0\n{GRAPH}"
    assert items(desk.project(annotated, "p\n", "0-0\n")) == {"0-1|0.1+0.1.0"}
    assert desk.records("report")[0]["reasons"] == [None, "nested"]


def test_a_sentence_without_phrases_is_written_with_the_space_that_jamr_needs(desk):
    assert "\n# ::alignments  ::annotator" in desk.project(
        f"{TOK}# ::alignments\n{GRAPH}", "p\n", "\n"
    )
    assert desk.records("report")[0]["status"] == "optimal"


def test_tokens_that_would_shift_jamrs_indexes_are_escaped(desk):
    output = desk.project(BLOCK, [{"tokens": ["#", "::x", "a b", "", "c\u2028d"]}], "0-4\n")
    assert penman.loads(output)[0].metadata["tok"] == "＃ ：：x a_b _ c_d"


def test_the_translation_can_come_from_a_metadata_key(desk):
    annotated = BLOCK.replace("::date today", "::zh 猫不想吃 ::date today")
    output = desk.project(annotated, None, "0-0\n", "--tokenize char --translation-key zh")
    assert "# ::snt 猫不想吃\n# ::tok 猫 不 想 吃\n" in output


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("-))", "-)", "annotated:13: the graph is unbalanced"),
        ("-))", "-)) (x / y)", "annotated:13: the graph is unbalanced"),
        ("(w / want", "w / want", "annotated:9: this block has no line that starts"),
        ("# ::alignments", "# ::other", "annotated:9: this graph has no '# ::alignments' line"),
        ("3-4|0.1", "3-5|0.1", "annotated:12: phrase 3-5"),
        ("3-4|0.1", "3-4|0.1.1", "annotated:12: the graph has no node 0.1.1"),
        ("3-4|0.1", "3|0.1", "annotated:12: '3|0.1' is not an alignment"),
        (TOK, "", "annotated:9: this graph has no '# ::tok' line"),
        (TOK, TOK * 2, "annotated:12: a second '::tok'"),
        ("-))", "(a / b :c " * 300 + "d" + ")" * 302, "deeper than the limit of 200"),
    ],
)
def test_a_bad_block_is_refused_with_its_line(desk, old, new, complaint):
    annotated = BLOCK + "\n" + BLOCK.replace(old, new)
    assert complaint in desk.refused(*desk.command(annotated, "p\np\n", "\n\n"))


def test_an_unaligned_corpus_is_aligned_by_rules(desk):
    pytest.importorskip("amrlib", reason="needs the amr extra")
    graph = '(b / buy-01 :ARG0 (p / person :name (n / name :op1 "Ana" :op2 "Lee")) :ARG1 (t / tomato :poss p))'
    desk.write("in", f"# ::snt Ana Lee bought tomatoes.\n# ::es Ana Lee compró tomates.\n{graph}\n")
    desk.ok("project", "in", "--tokenize", "es", "-o", "out")
    assert items(desk.read("out")) == {"0-2|0.0+0.0.0+0.0.0.0+0.0.0.1", "2-3|0", "3-4|0.1"}


@pytest.mark.parametrize("solver", ["auto", "cpsat"])
@pytest.mark.parametrize(
    ("links", "expected"), [("gdfa", (480, 7441, 7756)), ("union", (541, 7787, 8363))]
)
def test_the_little_prince_gives_the_independently_found_figures(
    desk, corpora, solver, links, expected
):
    prince = corpora / "little-prince"
    reports = []
    for policy in ("skip", "drop"):
        files = (
            prince / "en.jamr.amr",
            prince / "zh.tok.txt",
            "--links",
            prince / f"en-zh.{links}.links",
        )
        desk.ok(
            "project",
            *files,
            *f"-o out --report report --objective links --on-infeasible {policy} --solver {solver}".split(),
        )
        reports.append(desk.records("report"))
    skip, drop = reports
    assert {record["status"] for record in skip + drop} == {"optimal", "infeasible"}
    phrases = sum(span is not None for record in drop for span in record["spans"])
    assert (sum(r["written"] for r in skip), phrases, sum(r["objective"] for r in drop)) == expected


def test_the_little_prince_comes_out_as_valid_jamr(desk, corpora):
    prince = corpora / "little-prince"
    desk.ok(
        "project",
        prince / "en.jamr.amr",
        prince / "zh.tok.txt",
        "--links",
        prince / "en-zh.gdfa.links",
        "-o",
        "out",
    )
    blocks = desk.read("out").split("\n\n")[:-1]
    assert len(blocks) == len(penman.loads(desk.read("out"))) == 1562
    for block in blocks:
        (tok,) = re.findall("(?m)^# ::tok (.*)$", block)
        taken, where = [], {}
        for item in items(block):
            span, joined = item.split("|")
            nodes = joined.split("+")
            assert sum(node.rpartition(".")[0] not in nodes for node in nodes) == 1
            taken += range(*map(int, span.split("-")))
            where |= dict.fromkeys(nodes, span)
        assert len(taken) == len(set(taken))
        assert set(taken) <= set(range(len(tok.split(" "))))
        assert dict(re.findall("(?m)^# ::node\t(.*)\t.*\t(.+)$", block)) == where


@pytest.mark.parametrize("line", ["# ::zh ::date today", "# ::zh", "# ::date today ::zh "])
def test_an_empty_metadata_value_is_an_empty_translation(desk, line):
    desk.project(f"{line}\n{BLOCK}", None, "\n", "--translation-key zh --min-parallel 0")
    assert desk.records("report")[0]["translation"] == []
