"""The manual's examples run, and show what they really print."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

from phraseproj_cp.settings import OPTIONS

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def pages_with(marker):
    pages = [page for page in PAGES if marker in page.read_text("utf-8")]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pages_with("```console")
def test_console_examples_print_what_is_shown(desk, page):
    for folder in ("examples", "configs"):
        shutil.copytree(ROOT / folder, folder)
    for block in re.findall(r"```console\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        for example in re.split(r"(?m)^\$ ", block.replace("\\\n", " "))[1:]:
            command, _, shown = example.partition("\n")
            if ".parquet" in command:
                pytest.importorskip("pyarrow", reason="needs the parquet extra")
            done = desk.ok(*shlex.split(command.rpartition("phraseproj ")[2]))
            printed = (done.out + done.err).expandtabs()
            flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            assert not shown or doctest.OutputChecker().check_output(shown, printed, flags), printed


@pages_with(">>> ")
def test_python_examples_return_what_is_shown(desk, page):
    pytest.importorskip("datasets", reason="needs the dev extra")
    shutil.copytree(ROOT / "examples", "examples")
    text = page.read_text("utf-8").replace("```", "")
    result = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(text, {}, page.name, None, 0)
    )
    assert result.attempted and not result.failed


def test_every_setting_is_documented():
    text = (ROOT / "docs" / "settings.md").read_text("utf-8")
    assert [name for name in OPTIONS if f"`--{name.replace('_', '-')}" not in text] == []
