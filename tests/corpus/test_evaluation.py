import json
import random

import pytest
from seqeval.metrics import classification_report


def conll(sentences):
    return "".join("".join(f"w\t{tag}\n" for tag in tags) + "\n" for tags in sentences)


def evaluate(desk, predicted, gold):
    return json.loads(
        desk.ok("evaluate", desk.write("p", predicted), desk.write("g", gold), "--json").out
    )


@pytest.mark.parametrize("prefixes", ["BI", "BIES"])
def test_scores_agree_with_seqeval_even_on_ill_formed_tags(desk, prefixes):
    rng = random.Random(0)
    tags = ["O", "O", *(f"{prefix}-{label}" for prefix in prefixes for label in ("PER", "a-b"))]
    gold = [rng.choices(tags, k=8) for _ in range(200)]
    predicted = [[rng.choice(tags) if rng.random() < 0.2 else tag for tag in row] for row in gold]
    ours = evaluate(desk, conll(predicted), conll(gold))
    theirs = classification_report(gold, predicted, output_dict=True)
    for name, scores in [("micro avg", ours), *ours["labels"].items()]:
        expected = [theirs[name][key] for key in ("precision", "recall", "f1-score", "support")]
        assert [scores[key] for key in ("precision", "recall", "f1", "gold")] == pytest.approx(
            expected
        )


def test_errors_are_counted_by_kind(desk):
    gold, predicted = "B-A I-A O B-A O O B-A B-B", "B-A O O O O B-B B-B B-B"
    errors = evaluate(desk, conll([predicted.split()]), conll([gold.split()]))["errors"]
    assert errors == {"missed": 1, "spurious": 1, "wrong_boundary": 1, "wrong_label": 1}


def test_jamr_files_are_compared_node_by_node(desk):
    block = "# ::tok a b\n# ::alignments {}\n(x / y :r (z / w) :s 1)\n"
    result = evaluate(desk, block.format("0-1|0+0.0"), block.format("0-1|0 1-2|0.0+0.1"))
    assert (result["unit"], result["correct"], result["predicted"], result["gold"]) == (
        "node",
        1,
        2,
        3,
    )


def test_a_sentence_that_was_left_out_counts_as_missed(desk):
    result = evaluate(desk, "# id = 2\nw\tB-B\n", conll([["B-A"], ["B-B"]]))
    assert (result["precision"], result["recall"], result["sentences_left_out"]) == (1, 0.5, 1)


@pytest.mark.parametrize(
    ("predicted", "complaint"),
    [([["B-A"]], "no id"), ([["B-A"], ["O", "O"]], "p:3: this sentence has 2 tokens")],
)
def test_files_that_do_not_match_are_refused(desk, predicted, complaint):
    assert complaint in desk.refused(
        "evaluate", desk.write("p", conll(predicted)), desk.write("g", conll([["B-A"], ["O"]]))
    )
