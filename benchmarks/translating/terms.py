"""How many glossary terms, addresses, mentions and hashtags come through real translators.

It needs the translate extra, and Apertium with apertium-eng-spa.
"""

import json
import logging
import random
import re
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.translating.junk import lines
from phraseproj_cp import Settings, transfer

COUNT = 200
TRANSLATORS: dict[str, dict[str, Any]] = {
    "de": {"translator": "google-t5/t5-small"},
    "es": {"translator_command": "apertium -u eng-spa"},
}
# Words of the reviews, each with a translation that a translator would seldom choose by itself.
RENDERINGS = {
    "food": ("Verpflegung", "manduca"),
    "waiter": ("Servicekraft", "mesonero"),
    "restaurant": ("Gaststätte", "fonda"),
    "wine": ("Rebensaft", "caldo de la casa"),
    "menu": ("Speisenkarte", "minuta"),
    "price": ("Entgelt", "importe"),
    "staff": ("Belegschaft", "plantilla"),
    "table": ("Tafel", "velador"),
    "dessert": ("Süßspeise", "dulce final"),
    "atmosphere": ("Flair", "entorno"),
}
KEPT = (
    "service",
    "quality",
    "place",
    "fish",
    "meat",
    "kitchen",
    "dishes",
    "friends",
    "dinner",
    "city",
)
ADDRESSES = (
    "https://example.org/{a}/{b}?id={n}",
    "www.{a}-{b}.example.com",
    "{a}.{b}@example.org",
    "@{a}_{b}",
    "#{a}{b}",
    "#{a}",
)


def with_terms(sentences: list[str]) -> list[tuple[str, str]]:
    """Sentences with a word of the glossary, and that word. The words take turns."""
    by_word = {
        word: [
            sentence
            for sentence in sentences
            if re.search(rf"(?<![\w'-]){word}(?![\w'-])", sentence)
        ]
        for word in (*RENDERINGS, *KEPT)
    }
    chosen: dict[str, str] = {}
    for turn in range(COUNT):
        chosen |= {of_word[turn]: word for word, of_word in by_word.items() if turn < len(of_word)}
    return list(chosen.items())[:COUNT]


def with_addresses(sentences: list[str], rng: random.Random) -> list[tuple[str, str]]:
    """Sentences with an address put between two words or at an end, and that address."""
    made = []
    for number, sentence in enumerate(rng.sample(sentences, COUNT)):
        first, second = rng.sample([*RENDERINGS, *KEPT], 2)
        address = ADDRESSES[number % len(ADDRESSES)].format(a=first, b=second, n=number)
        words = sentence.split()
        words.insert(rng.randint(0, len(words)), address)
        made.append((" ".join(words), address))
    return made


def translated(texts: list[str], language: str, glossary: dict[str, str]) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        records = (json.dumps({"text": text, "spans": []}) + "\n" for text in texts)
        Path(scratch, "in.jsonl").write_text("".join(records))
        Path(scratch, "terms").write_text(
            "".join(f"{a}\t{b}\n" for a, b in glossary.items()), "utf-8"
        )
        transfer(
            Path(scratch, "in.jsonl"), language, scratch, Settings(),
            glossary=Path(scratch, "terms") if glossary else None, **TRANSLATORS[language],
        )  # fmt: skip
        output = Path(scratch, language, "in.jsonl").read_text("utf-8").splitlines()
    by_number = {record["id"]: record["text"] for record in map(json.loads, output)}
    return [by_number.get(number, "") for number in range(1, len(texts) + 1)]


def main() -> None:
    logging.getLogger("phraseproj_cp").setLevel(logging.ERROR)
    sentences = [
        line for line in dict.fromkeys(lines("opinions/es.train.en.deepl")) if 20 < len(line) < 140
    ]
    terms, addresses = with_terms(sentences), with_addresses(sentences, random.Random(0))
    print("| language | what | how many | as asked |")
    for column, language in enumerate(TRANSLATORS):
        glossary = {
            word: renderings[column] for word, renderings in RENDERINGS.items()
        } | dict.fromkeys(KEPT, "")
        found = translated([text for text, _ in terms], language, glossary)
        right = sum(
            (glossary[word] or word).lower() in translation.lower()
            for (_, word), translation in zip(terms, found)
        )
        print(f"| {language} | glossary terms | {len(terms)} | {right / len(terms):.1%} |")
        found = translated([text for text, _ in addresses], language, {})
        right = sum(address in translation for (_, address), translation in zip(addresses, found))
        print(
            f"| {language} | addresses | {len(addresses)} | {right / len(addresses):.1%} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
