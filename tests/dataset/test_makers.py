"""A stored result is reused only for the same translator or tagger."""

import itertools
import os
import shlex
import sys
from pathlib import Path

import pytest

from phraseproj_cp import annotate, transfer

NAMES = [f"{first}{rest}" for first in "BDFG" for rest in ("ana", "eto", "ilo", "oris", "ura")]
JOB = "transfer", "in.jsonl", "--to", "haw", "-o", "data", "--translator-command"


@pytest.fixture(autouse=True)
def inputs(desk):
    desk.write("in.jsonl", [{"text": f"{name} sings", "spans": [[0, 4, "PER"]]} for name in NAMES])


def verbs(desk):
    return {record["text"].split()[-1] for record in desk.records("data/haw/in.jsonl")}


def script(desk, verb):
    """It logs what it is asked, in a file that its command names."""
    lines = ["import sys", "for line in sys.stdin:", "  print(line, file=open(sys.argv[1], 'a'))"]
    desk.write("mt.py", "\n".join([*lines, f"  print(line.strip().replace('sings', '{verb}'))"]))
    return f"{shlex.quote(sys.executable)} mt.py log"


def asked(desk):
    count = desk.read("log").count("sings")
    desk.write("log", "")
    return count


def test_a_command_is_known_by_the_files_that_it_reads_and_hand_edits_outlive_it(desk):
    desk.write("log", "")
    desk.ok(*JOB, script(desk, "mele"))
    (store,) = Path("data/translations").glob("*/*")
    desk.write(store, desk.read(store).replace("Bana mele", "Bana oli"))
    assert asked(desk) == 20
    desk.ok(*JOB, script(desk, "mele"))
    assert (asked(desk), verbs(desk)) == (0, {"mele", "oli"})
    assert "starts afresh" in desk.ok(*JOB, script(desk, "himeni")).err
    assert (asked(desk), verbs(desk)) == (19, {"himeni", "oli"})
    desk.ok(*JOB, script(desk, "mele"))
    assert (asked(desk), verbs(desk)) == (0, {"mele", "oli"})


@pytest.mark.parametrize(
    ("age", "verb", "count"), [(-60, "mele", 0), (60, "mele", 8), (60, "oli", 36)]
)
def test_a_store_with_no_facts_is_tried_unless_the_files_are_older(desk, age, verb, count):
    desk.ok(*JOB, script(desk, "mele"))
    (store,) = Path("data/translations").glob("*/*")
    heading, *lines = desk.records(store)
    desk.write(
        store, [{"kind": heading["kind"], "format": 2, "translator": heading["translator"]}, *lines]
    )
    asked(desk)
    command = script(desk, verb)
    for name in ("mt.py", "log"):
        os.utime(name, (0, store.stat().st_mtime + age))
    desk.ok(*JOB, command)
    assert (asked(desk), verbs(desk)) == (count, {verb})


class Model:
    def __init__(self, words, most=1000):
        self.words, self.asked, self.most = words, [], most

    def translate(self, texts, origin, to):
        if len(self.asked) >= self.most:
            raise KeyboardInterrupt
        self.asked += texts
        return [text.replace("sings", next(self.words)) for text in texts]

    def tag(self, texts):
        self.asked += texts
        return [[(0, 4, next(self.words))] for _ in texts]


def test_a_function_is_asked_a_few_texts_again_to_tell_whether_it_has_changed(desk):
    counts = []
    for verb in ("mele", "mele", "oli"):
        model = Model(itertools.repeat(verb))
        transfer("in.jsonl", "haw", "data", translator=model.translate)
        counts.append(len(model.asked))
        assert verbs(desk) == {verb}
    assert counts == [20, 8, 8 + 8 + 20]


def test_a_function_whose_code_has_changed_is_another_however_rarely_that_shows(desk):
    def translate(texts, origin, to):
        return [text.replace("sings", "mele") for text in texts]

    transfer("in.jsonl", "haw", "data", translator=translate)

    def translate(texts, origin, to):
        return [text.replace("sings", "oli" if "Beto" in text else "mele") for text in texts]

    transfer("in.jsonl", "haw", "data", translator=translate)
    assert verbs(desk) == {"mele", "oli"}


def test_a_function_that_varies_does_not_pay_for_everything_again(desk):
    words = (f"mele{number}" for number in itertools.count())
    transfer("in.jsonl", "haw", "data", translator=Model(words).translate)
    before, model = verbs(desk), Model(words)
    transfer("in.jsonl", "haw", "data", translator=model.translate)
    assert (verbs(desk), len(model.asked)) == (before, 16)


def test_the_work_of_a_function_that_was_interrupted_is_kept(desk):
    texts = [f"{name} {other} sings" for name in NAMES for other in NAMES[:5]]
    desk.write("in.jsonl", [{"text": text, "spans": [[0, 4, "PER"]]} for text in texts])
    with pytest.raises(KeyboardInterrupt):
        transfer(
            "in.jsonl", "haw", "data", translator=Model(itertools.repeat("mele"), 50).translate
        )
    model = Model(itertools.repeat("mele"))
    transfer("in.jsonl", "haw", "data", translator=model.translate)
    assert len(model.asked) == 8 + 50


def labels_by(desk, **tagger):
    desk.write("own.txt", "".join(f"{name} mele\n" for name in NAMES))
    given = desk.write("en", "".join(f"{name} sings\n" for name in NAMES))
    annotate("own.txt", "haw", "data", translations=given, **tagger)
    return {span["label"] for own in desk.records("data/haw/own.jsonl") for span in own["spans"]}


def test_two_taggers_of_one_name_are_told_apart(desk):
    for label, count in (("A", 20), ("A", 8), ("B", 36)):
        model = Model(itertools.repeat(label))
        assert labels_by(desk, tagger=model.tag) == {label}
        assert len(model.asked) == count


def test_a_taggers_script_that_was_edited_tags_again(desk):
    for label in ("A", "B"):
        desk.write("rules", f"s/^[A-Za-z]*/[{label} : &]/")
        assert labels_by(desk, tagger_command="sed --file=rules") == {label}


def test_a_pipeline_is_known_by_its_whole_folder(desk):
    spacy = pytest.importorskip("spacy", reason="needs the spacy extra")
    for label in ("A", "B"):
        pipeline = spacy.blank("en")
        pipeline.add_pipe("entity_ruler").add_patterns([{"label": label, "pattern": "Bana"}])
        pipeline.to_disk("tagger")
        assert labels_by(desk, tagger="tagger") == {label}
