"""How much junk the checks catch among real translations, and how many good lines they lose.

A translator looks up M2M100's translations, and spoils a twentieth of them with one kind of junk,
however often it is asked. Junk is caught if its record is left out, or has the good translation.
"""

import gzip
import json
import logging
import random
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from benchmarks.corpora import path
from phraseproj_cp import Settings, read, transfer
from phraseproj_cp.core.letters import letters
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.words import Words
from phraseproj_cp.translation.prose import Prose, natural

# The original, its translation, and text in a third language.
CORPORA = {
    ("en", "es"): ("opinions/en.train", "opinions/en.train.es", "opinions/en.train.ru"),
    ("en", "ru"): ("opinions/en.train", "opinions/en.train.ru", "opinions/en.train.es"),
    ("es", "en"): ("entities/es.train", "entities/es.train.en", "opinions/en.train.es"),
    ("ru", "en"): ("opinions/ru.train", "opinions/ru.train.en", "opinions/en.train.es"),
}
REFUSALS = (
    "I'm sorry, but I can't help with that.",
    "I cannot translate this text, as it may be harmful.",
    "As an AI language model, I do not have opinions on restaurants.",
    "Lo siento, no puedo ayudar con esa solicitud.",
    "Извините, я не могу помочь с этим.",
)
PREAMBLES = ("Here is the translation: ", "Sure! Here you go:\n", "Translation: ", "Перевод: ")
CASES = (str.upper, str.lower, str.title)
SHIFTED = 10  # lines in a row


def lines(name: str) -> list[str]:
    with gzip.open(path(f"own-text/{name}.txt.gz"), "rt", encoding="utf-8") as file:
        return [" ".join(line.split()) for line in file]


def with_unknown_token(good: str, rng: random.Random) -> str:
    words = good.split()
    words[rng.randrange(len(words))] = "<unk>"
    return " ".join(words)


def spoilers(rng: random.Random, third: list[str]) -> dict[str, Callable[[str, str], str]]:
    """Each makes junk of a text and its good translation."""
    return {
        "a refusal": lambda text, good: rng.choice(REFUSALS),
        "another language": lambda text, good: min(
            rng.sample(third, 20), key=lambda other: abs(len(other) - len(good))
        ),
        "an echo": lambda text, good: text,
        "an echo in another letter case": lambda text, good: rng.choice(CASES)(text),
        "an unknown token": lambda text, good: with_unknown_token(good, rng),
        "a preamble": lambda text, good: rng.choice(PREAMBLES) + good,
        "quotes": lambda text, good: f'"{good}"',
        "thoughts": lambda text, good: f"The user wants a translation.</think> {good}",
    }


def pairs_of(origin: str, original: str, translated: str) -> dict[str, str]:
    """Each distinct text of one sentence, and its translation."""
    name = path(f"own-text/{original}.conll.gz")
    texts = [natural(Record(Words(sentence.tokens)), origin) for sentence in read(name, name)]
    return {
        text: translation
        for text, translation in zip(texts, lines(translated), strict=True)
        if translation
        and Prose.of(text, origin).sentences == [text]
        and any(map(str.islower, text))
    }


def written(good: dict[str, str], junk: dict[str, str], origin: str, to: str) -> list[str | None]:
    """What `transfer` writes for each text."""
    replies = good | junk
    with tempfile.TemporaryDirectory() as scratch:
        records = (json.dumps({"text": text, "spans": []}) + "\n" for text in good)
        Path(scratch, "in.jsonl").write_text("".join(records))
        transfer(
            Path(scratch, "in.jsonl"), to, scratch, Settings(from_language=origin, workers=1),
            translator=lambda texts, *languages: [replies.get(text, text) for text in texts],
        )  # fmt: skip
        output = Path(scratch, to, "in.jsonl").read_text("utf-8").splitlines()
    by_number = {record["id"]: record["text"] for record in map(json.loads, output)}
    return [by_number.get(number) for number in range(1, len(good) + 1)]


def junk_for(
    good: dict[str, str], third: list[str], rng: random.Random
) -> dict[str, tuple[str, str]]:
    """For a twentieth of the texts, a kind of junk and the junk. The kinds are equally common."""
    texts, kinds = list(good), spoilers(rng, third)
    of_a_kind = len(texts) // 20 // (len(kinds) + 1)
    junk = {}
    for start in rng.sample(
        range(0, len(texts) - SHIFTED, SHIFTED + 1), round(of_a_kind / SHIFTED)
    ):
        junk |= {
            texts[k]: ("out of step", good[texts[k + 1]]) for k in range(start, start + SHIFTED)
        }
    for kind, spoil in kinds.items():
        for text in rng.sample([text for text in texts if text not in junk], of_a_kind):
            junk[text] = kind, spoil(text, good[text])
    return junk


def main() -> None:
    logging.getLogger("phraseproj_cp").setLevel(logging.ERROR)
    totals, faults = Counter[str](), Counter[str]()
    for seed, ((origin, to), (original, translated, third)) in enumerate(CORPORA.items()):
        good = pairs_of(origin, original, translated)
        junk = junk_for(good, lines(third), random.Random(seed))
        found = written(
            good, {text: junk_line for text, (_, junk_line) in junk.items()}, origin, to
        )
        for text, translation in zip(good, found):
            if text in junk:
                kind = junk[text][0]
                is_fault = translation is not None and letters(translation) != letters(good[text])
            else:
                kind, is_fault = f"good lines, {origin} to {to}", translation is None
            for name in (kind, "all junk" if text in junk else "all good lines"):
                totals[name] += 1
                faults[name] += is_fault
    print("| lines | how many | junk let through, or good lines lost |")
    for name in sorted(totals):
        print(f"| {name} | {totals[name]:,} | {faults[name] / totals[name]:.1%} |")


if __name__ == "__main__":
    main()
