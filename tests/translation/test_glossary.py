"""A glossary has one reading, or is refused."""

import pytest

from phraseproj_cp import InputError
from phraseproj_cp.translation.glossary import read_glossary

TEXT = "Orlo, Ltd. sells a day pass in Rome"


def terms(desk, content):
    glossary = read_glossary(desk.write("terms", content), ("en", "de"))
    return {TEXT[slice(*place)]: wanted for place, wanted in glossary.find(TEXT)}


@pytest.mark.parametrize(
    "content",
    [
        "Orlo, Ltd.\nday pass\tTageskarte\n",
        '"Orlo, Ltd.",\r\nday pass,Tageskarte\r\nlog in,anmelden; einloggen\r\n',
        "Orlo, Ltd.;\nday pass;Tageskarte\n",
        'term, translation\n"Orlo, Ltd."\nday pass, Tageskarte\n',
        "Our terms\n\nfr\tGerman\tEN\n\t\tOrlo, Ltd.\nbillet\tTageskarte\tday pass\n",
        "\ufeffsep==\nOrlo, Ltd.\nday pass = Tageskarte\n",
    ],
)
def test_every_way_to_save_it_gives_the_same_terms(desk, content):
    assert terms(desk, content) == {"Orlo, Ltd.": "Orlo, Ltd.", "day pass": "Tageskarte"}


def test_a_list_of_names_may_quote_those_with_a_comma(desk):
    assert terms(desk, '"Orlo, Ltd."\nRome\n') == {"Orlo, Ltd.": "Orlo, Ltd.", "Rome": "Rome"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Orlo, Ltd.\nRome\n", "terms:1: 'Orlo, Ltd.' may be one term"),
        ("Rome\nOslo\nA=B Tools\n", "terms:3: 'A=B Tools' may be one term"),
        ("en\tfr\nday pass\tbillet\n", "none is for 'de'"),
        ("French,German\nbillet,Karte\n", "none is for 'en'"),
    ],
)
def test_one_with_two_readings_or_of_other_languages_is_refused(desk, content, cause):
    with pytest.raises(InputError, match=cause):
        terms(desk, content)


def test_the_run_says_how_many_terms_matched_and_stops_if_none_did(desk):
    desk.write("in.jsonl", [{"text": TEXT, "spans": []}])
    job = (
        "transfer",
        "in.jsonl",
        "--to",
        "de",
        "--translator-command",
        "cat",
        "-o",
        "data",
        "--dry-run",
        "--glossary",
    )
    said = desk.ok(*job, desk.write("terms", "Rome\tRom\nDay pass\tKarte\nbus\tBus\n")).err
    assert "1 of 3 terms matched; 1 more stand there only without their capital" in said
    assert "no term of this glossary" in desk.refused(*job, desk.write("terms", "Rome: Rom\n"))
