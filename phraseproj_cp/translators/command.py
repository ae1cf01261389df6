"""Any program that reads a text to a line, and writes a translation to a line."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.translators.base import Choice, Direction, Fault, Reply, Translator

_ENDED = re.compile(r"\w{4}[.!?]$")
_PATIENCE = 3600  # seconds for a batch, which may have to load a model


class Command(Translator):
    batch_size = 256
    varies = False

    @classmethod
    def claims(cls, choice: Choice) -> bool:
        return choice.command is not None

    def __init__(self, choice: Choice) -> None:
        try:
            self._words = shlex.split(choice.command or "", posix=os.name == "posix")
        except ValueError as error:
            raise InputError(f"--translator-command cannot be split: {error}. Fix it") from None
        if not self._words:
            raise InputError("--translator-command is empty. Give a program and its arguments")

    @property
    def name(self) -> str:
        """Its arguments may hold a key, so only their hash is told."""
        digest = hashlib.sha256(ascii(self._words).encode()).hexdigest()[:8]
        return f"the command {os.path.basename(self._words[0])} {digest}"

    def _filled(self, direction: Direction) -> list[str]:
        return [
            w.replace("{from}", direction.origin).replace("{to}", direction.to) for w in self._words
        ]

    def require(self, direction: Direction) -> None:
        if not shutil.which(program := self._filled(direction)[0]):
            raise InputError(f"there is no program '{program}'. Install it, or give its path")

    def translate(
        self, texts: Sequence[str], direction: Direction, count: int, again: int
    ) -> list[Reply]:
        """With too few lines or too many, none can be trusted, so each half is tried alone."""
        # Apertium moves words over a line's end, unless a stop or an empty line stands there.
        sent = [line for text in texts for line in [text, ""][: 1 if _ENDED.search(text) else 2]]
        sent = sent if sent[-1] else sent[:-1]
        words, given = self._filled(direction), "".join(f"{line}\n" for line in sent).encode()
        try:
            done = subprocess.run(words, input=given, capture_output=True, timeout=_PATIENCE)
        except subprocess.TimeoutExpired:
            raise ChildProcessError(f"{words[0]} gave no answer in an hour. Check it") from None
        if done.returncode:
            said = " ".join((done.stderr or done.stdout).decode(errors="replace").split())[-300:]
            raise ChildProcessError(
                f"{words[0]} failed with status {done.returncode}: {said or 'it said nothing'}. "
                "Mend it and run again: what is translated is kept"
            )
        lines = re.split("\r?\n", done.stdout.decode("utf-8-sig", "surrogateescape"))
        lines = lines if lines[-1] else lines[:-1]
        while len(lines) > len(sent) and not lines[-1].strip():
            lines.pop()
        if len(lines) == len(sent):
            return [[line] for line, text in zip(lines, sent) if text]
        if len(lines) == len(texts) and all(lines):  # it passes over empty lines
            return [[line] for line in lines]
        if len(texts) == 1:
            return [Fault("of the wrong number of lines")]
        halves = texts[: len(texts) // 2], texts[len(texts) // 2 :]
        return [own for half in halves for own in self.translate(half, direction, count, again)]
