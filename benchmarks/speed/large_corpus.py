"""A large JAMR corpus made from The Little Prince, in which no sentence repeats.

Each sentence gets a new word pair at random places, which moves its indexes, and one of its linked
word pairs is replaced. The new words follow Zipf's law with no end, so that the vocabulary grows
as about the 0.6th power of the text (Heaps' law).
"""

import gzip
import random
import re
import subprocess
from collections.abc import Callable
from contextlib import ExitStack
from itertools import takewhile
from pathlib import Path

from benchmarks.corpora import path, prince_files, read
from phraseproj_cp.corpus.files import Inputs

_SPAN = re.compile(r"(?<=[ \t])([0-9]+)-([0-9]+)(?=\||$)", re.MULTILINE)


def _words(rng: random.Random) -> tuple[str, str]:
    rank = int(200 * rng.paretovariate(0.67)) * 2654435761 % 26**7
    latin = "".join(chr(97 + rank // 26**k % 26) for k in range(7))
    return latin, chr(0x4E00 + rank % 3000) + chr(0x4E00 + rank // 3000 % 3000)


def _insert(tokens: list[str], word: str, place: int) -> Callable[[int], int]:
    tokens.insert(place, word)
    return lambda index: index + (index >= place)


def build(folder: Path, size: int) -> Inputs:
    source = prince_files("gdfa")
    blocks = [b for b in Path(source.annotated).read_text("utf-8").split("\n\n") if "\n(" in b]
    # Each block as a template, with a slot for its id, its tokens and each of its spans.
    templates = []
    for block, sentence in zip(blocks, read(source), strict=True):
        block = block.replace("{", "{{").replace("}", "}}")
        block = re.sub(r"(?m)^(# ::(?:snt|tok)) .*", r"\1 {tokens}", block)
        block = re.sub(r"::id \S+", "::id {id}", block)
        block = _SPAN.sub(r"{at[\1]}-{past[\2]}", block)
        templates.append((block + "\n\n", sentence))

    rng = random.Random(0)
    paths = [str(folder / f"{size}.{kind}") for kind in ("amr", "txt", "links")]
    seen: set[int] = set()
    with ExitStack() as stack:
        graphs, texts, links = (stack.enter_context(open(p, "w", encoding="utf-8")) for p in paths)
        while len(seen) < size:
            template, sentence = rng.choice(templates)
            tokens, translation = list(sentence.tokens), list(sentence.translation)
            if sentence.links:
                i, j = rng.choice(sentence.links)
                tokens[i], translation[j] = _words(rng)
            new = rng.randint(0, len(tokens)), rng.randint(0, len(translation))
            one, other = _words(rng)
            move_a, move_b = _insert(tokens, one, new[0]), _insert(translation, other, new[1])
            key = hash((*tokens, *translation))
            if key in seen:
                continue
            seen.add(key)
            at = list(map(move_a, range(len(tokens))))
            past = [0, *(index + 1 for index in at)]
            graphs.write(template.format(id=len(seen), tokens=" ".join(tokens), at=at, past=past))
            texts.write(" ".join(translation) + "\n")
            pairs = [*((move_a(i), move_b(j)) for i, j in sentence.links or ()), new]
            links.write(" ".join(f"{i}-{j}" for i, j in pairs) + "\n")
    return Inputs(paths[0], paths[1], paths[2:])


def captions(folder: Path, size: int = 29_000) -> Inputs:
    """Multi30k, with phrases of our making: each short run of words after an article."""
    sides = [gzip.decompress(Path(path(f"multi30k/{x}.txt.gz")).read_bytes()) for x in ("en", "de")]
    pairs = [*dict.fromkeys(zip(*(side.decode().splitlines() for side in sides)))][:size]
    annotated, translation = folder / "captions.conll", folder / "captions.txt"
    with annotated.open("w", encoding="utf-8") as file:
        for english, _ in pairs:
            tokens = re.findall(r"[\w'-]+|\S", english)
            tags = ["O"] * len(tokens)
            for k, token in enumerate(tokens):
                if token.lower() in ("a", "an", "the"):
                    words = [*takewhile(lambda word: len(word) > 2, tokens[k + 1 : k + 3])]
                    new_tags = (
                        ["B-THING", "I-THING"] if "the" not in words and "and" not in words else []
                    )
                    tags[k + 1 : k + 1 + len(new_tags[: len(words)])] = new_tags[: len(words)]
            file.writelines([*map("{}\t{}\n".format, tokens, tags), "\n"])
    translation.write_text("".join(f"{german}\n" for _, german in pairs), "utf-8")
    return Inputs(str(annotated), str(translation))


def requests(folder: Path) -> Inputs:
    """xSID's distinct English training sentences, and Apertium's Spanish for them."""
    blocks = gzip.decompress(Path(path("xsid/en.train.conll.gz")).read_bytes()).decode()
    block_of_text = {}
    for block in blocks.strip().split("\n\n"):
        text = " ".join(row.split("\t")[0] for row in block.split("\n"))
        block_of_text.setdefault(text, block)
    annotated, translation = folder / "requests.conll", folder / "requests.txt"
    annotated.write_text("\n\n".join(block_of_text.values()) + "\n\n", "utf-8")
    # An empty line keeps Apertium from moving words between sentences.
    english = "\n\n".join(block_of_text) + "\n"
    spanish = subprocess.check_output(["apertium", "-u", "eng-spa"], input=english, text=True)
    translation.write_text(spanish.replace("\n\n", "\n"), "utf-8")
    return Inputs(str(annotated), str(translation))
