"""A tagger of opinion targets on a small multilingual encoder, cheap enough for two cores.

Only the top layers are trained, so each sentence passes through the others once.
"""

import copy
import random
from collections.abc import Sequence

import torch
import transformers
from torch.nn.utils.rnn import pad_sequence

from benchmarks.teaching.downstream import Tagged, tags_of
from phraseproj_cp.formats import tags

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TRAINED_LAYERS, EPOCHS, BATCH, RATE = 2, 2, 32, 5e-4
PREFIXES = "OBI"
NO_TAG = -100  # of a subword that starts no word


class EncoderTagger:
    def __init__(self) -> None:
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
        self._lower = transformers.AutoModel.from_pretrained(MODEL).eval()
        self._top = self._lower.encoder.layer[-TRAINED_LAYERS:]
        self._lower.encoder.layer = self._lower.encoder.layer[:-TRAINED_LAYERS]
        self._known: dict[tuple[str, ...], tuple[torch.Tensor, dict[int, int]]] = {}
        """For a sentence: the lower layers' states, and each word's first subword."""

    def _encode(self, sentences: Tagged) -> None:
        new = sorted(
            {tuple(tokens) for tokens, _ in sentences} - self._known.keys(),
            key=lambda own: (len(" ".join(own)), own),
        )
        for start in range(0, len(new), BATCH):
            batch = new[start : start + BATCH]
            given = self._tokenizer(
                [*map(list, batch)],
                is_split_into_words=True,
                padding=True,
                truncation=True,
                return_tensors="pt",
            )
            with torch.no_grad():
                states = self._lower(**given).last_hidden_state
            for row, tokens in enumerate(batch):
                words = list(enumerate(given.word_ids(row)))
                firsts = {word: place for place, word in reversed(words) if word is not None}
                self._known[tokens] = (
                    states[row, : given["attention_mask"][row].sum()].clone(),
                    firsts,
                )

    def _batches(self, sentences: Tagged) -> list[Tagged]:
        by_length = sorted(sentences, key=lambda own: len(self._known[tuple(own[0])][0]))
        return [by_length[start : start + BATCH] for start in range(0, len(by_length), BATCH)]

    def _logits(self, layers: torch.nn.ModuleList, batch: Tagged) -> torch.Tensor:
        own = [self._known[tuple(tokens)][0] for tokens, _ in batch]
        states = pad_sequence(own, batch_first=True)
        mask = pad_sequence([torch.zeros(len(rows)) for rows in own], True, -1e9)[:, None, None, :]
        for layer in layers[:-1]:
            states = layer(states, mask)
        return layers[-1](states)

    def f1(self, training: Tagged, tests: Sequence[Tagged], rng: random.Random) -> list[float]:
        self._encode([*training, *(pair for test in tests for pair in test)])
        torch.manual_seed(rng.randrange(2**32))
        classifier = torch.nn.Linear(self._lower.config.hidden_size, len(PREFIXES))
        layers = torch.nn.ModuleList([*copy.deepcopy(self._top), classifier]).train()
        batches = self._batches(training)
        optimizer = torch.optim.AdamW(layers.parameters(), RATE, fused=True)
        steps = EPOCHS * len(batches)
        schedule = transformers.get_linear_schedule_with_warmup(optimizer, steps // 10, steps)
        for _ in range(EPOCHS):
            for batch in rng.sample(batches, len(batches)):
                logits = self._logits(layers, batch)
                wanted = torch.full(logits.shape[:2], NO_TAG)
                for row, (tokens, phrases) in enumerate(batch):
                    names, firsts = tags_of(tokens, phrases), self._known[tuple(tokens)][1]
                    wanted[row, list(firsts.values())] = torch.tensor(
                        [PREFIXES.index(names[word][0]) for word in firsts], dtype=torch.long
                    )
                torch.nn.functional.cross_entropy(logits.flatten(0, 1), wanted.flatten()).backward()
                optimizer.step()
                schedule.step()
                optimizer.zero_grad()
        return [self._score(layers.eval(), test) for test in tests]

    def _score(self, layers: torch.nn.ModuleList, test: Tagged) -> float:
        right = total = 0
        for batch in self._batches(test):
            with torch.no_grad():
                best = self._logits(layers, batch).argmax(-1).tolist()
            for row, (tokens, phrases) in zip(best, batch):
                firsts = self._known[tuple(tokens)][1]
                names = [
                    PREFIXES[row[firsts[word]]] if word in firsts else "O"
                    for word in range(len(tokens))
                ]
                found = {phrase.place for phrase in tags.decode(names)}
                right += len(found.intersection(phrase.place for phrase in phrases))
                total += len(found) + len(phrases)
        return 200 * right / total
