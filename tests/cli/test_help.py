import re
import shlex

import pytest

from phraseproj_cp.cli.arguments import parser
from phraseproj_cp.cli.help import TOPICS


def shown(capsys, *words):
    with pytest.raises(SystemExit):
        parser().parse_args(words)
    text = capsys.readouterr().out
    return text, re.findall(r"(?m)^  (?:-\w[^-\n]*)?(--[\w-]+)", text)


@pytest.mark.parametrize("command", TOPICS)
def test_help_starts_with_an_example_that_parses_and_has_at_most_ten_flags(capsys, command):
    text, flags = shown(capsys, command, "--help")
    label, program, *words = shlex.split(text.partition("\n")[0])
    assert (label, program, parser().parse_args(words).command) == (
        "example:",
        "phraseproj",
        command,
    )
    assert 1 <= len(flags) <= 10
    assert not TOPICS[command].usual_flags or len(flags) == len(TOPICS[command].usual_flags.split())


def test_all_flags_are_shown_on_request_but_none_that_does_nothing(capsys):
    _, flags = shown(capsys, "annotate", "--help-all")
    assert "--workers" in flags and "--verbatim" not in flags
