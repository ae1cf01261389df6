"""Seeded sentences of any size and noise, for comparing solvers."""

import random
from collections.abc import Iterator
from typing import Any, NamedTuple

_VOCABULARY = 500


class Recipe(NamedTuple):
    """Each phrase has a home, a run of translation tokens, and the homes are in random order."""

    phrases: int = 8
    links_per_phrase: int = 4
    tokens_per_phrase: int = 3
    noise: float = 0.3
    """The chance that a link points anywhere, and not into the phrase's home."""
    sentences: int = 20
    seed: int = 0


def generate(recipe: Recipe) -> Iterator[dict[str, Any]]:
    """Self-contained JSON Lines records. A phrase is one token, with distinct links."""
    rng = random.Random(recipe.seed)
    width = recipe.tokens_per_phrase
    size = recipe.phrases * width
    for number in range(1, recipe.sentences + 1):
        words = [rng.randrange(_VOCABULARY) for _ in range(recipe.phrases)]
        homes = rng.sample(range(recipe.phrases), recipe.phrases)
        translation = [""] * size
        links = []
        for phrase, (word, home) in enumerate(zip(words, homes)):
            home_tokens = range(home * width, (home + 1) * width)
            translation[home_tokens.start : home_tokens.stop] = [
                _spell(word * width + k, "nopqrstuvw") for k in range(width)
            ]
            strays = sum(rng.random() < recipe.noise for _ in range(recipe.links_per_phrase))
            positions = rng.sample(range(size), min(strays, size))
            positions += rng.sample(home_tokens, min(recipe.links_per_phrase - strays, width))
            links += [[phrase, position] for position in sorted(set(positions))]
        yield {
            "id": number,
            "tokens": [_spell(word, "abcdefghij") for word in words],
            "spans": [{"start": k, "end": k + 1, "label": "X"} for k in range(recipe.phrases)],
            "translation": translation,
            "links": links,
        }


def _spell(number: int, letters: str) -> str:
    """A number as a word. The two languages share no letter, so spelling gives nothing away."""
    return "".join(letters[int(digit)] for digit in str(number))
