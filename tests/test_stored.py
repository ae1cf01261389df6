"""Files in each released version of a stored format must keep opening. Never regenerate them."""

from pathlib import Path

from phraseproj_cp import Projector

STORED = Path(__file__).with_name("stored")


def test_a_config_and_a_lexicon_of_version_1_still_project(desk):
    desk.ok("project", STORED / "input.jsonl", "--config", STORED / "config-1.yaml", "-o", "out")
    record = desk.records("out")[1]
    assert [record["text"][s["start"] : s["end"]] for s in record["spans"]] == ["Jazz", "Küche"]


def test_a_report_of_version_1_still_shows(desk):
    assert "-> sieben" in " ".join(
        desk.ok("view", STORED / "report-1.jsonl", "--id", 1).out.split()
    )


def test_a_lexicon_of_version_2_keeps_what_corrections_of_version_1_taught(desk):
    desk.ok(
        "project",
        STORED / "input.jsonl",
        "--corrections",
        STORED / "corrections-1.jsonl",
        "-o",
        "out",
    )
    corrected = desk.records("out")[1]
    assert [corrected["text"][s["start"] : s["end"]] for s in corrected["spans"]] == [
        "Jazz",
        "der Küche!",
    ]
    lessons = Projector.load(STORED / "lexicon-2.json")._driver.fitted.model.lessons
    assert len(lessons.cues) > 0
    desk.ok("project", STORED / "input.jsonl", "--lexicon", STORED / "lexicon-2.json", "-o", "out")
    assert desk.records("out")[1]["spans"][0] == corrected["spans"][0]
