"""Files in each released version of a stored format must keep opening. Never regenerate them."""

from pathlib import Path

STORED = Path(__file__).with_name("stored")


def test_a_config_and_a_lexicon_of_version_1_still_project(desk):
    desk.ok("project", STORED / "input.jsonl", "--config", STORED / "config-1.yaml", "-o", "out")
    record = desk.records("out")[1]
    assert [record["text"][s["start"] : s["end"]] for s in record["spans"]] == ["Jazz", "Küche"]


def test_a_report_of_version_1_still_shows(desk):
    assert "-> sieben" in " ".join(
        desk.ok("view", STORED / "report-1.jsonl", "--id", 1).out.split()
    )
