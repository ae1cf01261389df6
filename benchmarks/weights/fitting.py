"""Fitting a network, so that the result depends less on the seed.

A network's spans in a new language move with its seed. So several *members* are trained apart, and
one network of the usual size is made to give their mean score, from the most useful of their units.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from benchmarks.weights.examples import BOUNDARY_SIGNALS, Examples
from phraseproj_cp.core.kernels.network import HIDDEN, Weights

MEMBERS = 6
STEPS, RATE = 2000, 0.015
SPAN_BATCH, LINK_BATCH = 256, 1024
SPAN_DECAY, LINK_DECAY = 0.7, 0.1  # with less, a language that is left out fares worse
BOUNDARY_DROPOUT, DROPOUT = 0.3, 0.15
FLOOR = 1e-3  # under the right span's probability, as the gold has faults too

MERGING_BATCHES = 32  # the rows on which the members' mean is matched
SIGNAL_RIDGE, UNIT_RIDGE = 1e-3, 1e-4  # they keep rare signals and twin units from large weights


class Network(NamedTuple):
    inner: Tensor
    """A row for each signal, and a column for each unit."""
    output: Tensor


class Pool:
    """Examples to draw from. Each set of them is drawn as often as its weight says."""

    def __init__(self, examples: Sequence[Examples], names: Sequence[str]) -> None:
        self.signals = torch.as_tensor(np.concatenate([example.signals for example in examples]))
        self.answers = torch.as_tensor(np.concatenate([example.answers for example in examples]))
        self.of_spans = self.answers.ndim == 2
        self._is_no_boundary = torch.tensor([name not in BOUNDARY_SIGNALS for name in names])
        self._batch = SPAN_BATCH if self.of_spans else LINK_BATCH
        sizes = [len(example.answers) for example in examples]
        chances = np.repeat(
            [example.weight / size for example, size in zip(examples, sizes)], sizes
        )
        self._chances = chances / chances.sum()

    def batches(self, count: int, rng: np.random.Generator) -> Iterator[tuple[Tensor, Tensor]]:
        """Signals and answers. Some lack the boundary counts, as in a first projection."""
        drawn = rng.choice(len(self._chances), (count, self._batch), p=self._chances)
        for rows in torch.as_tensor(drawn):
            signals = self.signals.index_select(0, rows).float()
            signals[: int(BOUNDARY_DROPOUT * len(rows))] *= self._is_no_boundary
            yield signals, self.answers[rows]


def fit(
    examples: Sequence[Examples],
    names: Sequence[str],
    without: Collection[str] = (),
    seed: int = 0,
    members: int = MEMBERS,
) -> Weights:
    """The weights of a network for spans or for links. The signals `without` get zeros."""
    torch.manual_seed(seed)
    rng, pool = np.random.default_rng(seed), Pool(examples, names)
    is_used = torch.tensor([name not in without for name in names])
    trained = [train(pool, is_used, rng) for _ in range(members)]
    inner, output = merged(trained, pool, is_used, rng) if members > 1 else trained[0]
    rows: dict[str, list] = {}
    for name, row in zip(names, inner.double().numpy().round(3).tolist()):
        rows.setdefault(name, []).append(row)  # a token's signal has a row for each role
    weights = {name: of_name[0] if len(of_name) == 1 else of_name for name, of_name in rows.items()}
    return weights | {"output": output.double().numpy().round(3).tolist()}


def train(pool: Pool, is_used: Tensor, rng: np.random.Generator) -> Network:
    inner = (0.05 * torch.randn(len(is_used), HIDDEN)).requires_grad_()
    output = (0.3 * torch.randn(HIDDEN)).requires_grad_()
    decay = SPAN_DECAY if pool.of_spans else LINK_DECAY
    optimiser = torch.optim.AdamW([inner, output], weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, STEPS, pct_start=0.1)
    for signals, answers in pool.batches(STEPS, rng):
        hidden = signals @ (inner * is_used[:, None])
        # All the candidates of a phrase lose the same units.
        shape = (len(signals), 1, HIDDEN) if pool.of_spans else hidden.shape
        kept = (torch.rand(shape) > DROPOUT) / (1 - DROPOUT)
        scores = hidden[..., 0] + (hidden.relu() * (kept * output)).sum(-1)
        if pool.of_spans:
            loss = -(scores.masked_fill(~answers, -1e4).softmax(1)[:, 0] + FLOOR).log().mean()
        else:
            loss = torch.nn.functional.binary_cross_entropy_with_logits(scores, answers.float())
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return Network((inner * is_used[:, None]).detach(), output.detach())


def merged(
    members: Sequence[Network], pool: Pool, is_used: Tensor, rng: np.random.Generator
) -> Network:
    """One network whose score is near the members' mean, by least squares.

    Its first unit is the linear part. The others are the members' own, with new output weights.
    """
    units = torch.cat([member.inner for member in members], dim=1)
    mean_output = torch.cat([member.output for member in members]).double() / len(members)
    mean_linear = torch.stack([member.inner[:, 0] for member in members]).mean(0)

    # A column for each signal, and then one for each unit.
    parts = []
    for signals, answers in pool.batches(MERGING_BATCHES, rng):
        part = torch.cat([signals * is_used, (signals @ units).relu()], dim=-1)
        parts.append(_centred(part, answers) if pool.of_spans else part)
    columns, signal_count = torch.cat(parts).double(), len(is_used)
    ridges = torch.tensor([SIGNAL_RIDGE] * signal_count + [UNIT_RIDGE] * len(mean_output))
    products = columns.T @ columns / len(columns) + ridges.diag()
    with_target = columns.T @ (columns[:, signal_count:] @ mean_output) / len(columns)

    chosen = list(range(signal_count))
    for _ in range(HIDDEN - 1):
        chosen.append(_most_useful(products, with_target, chosen))
    best = torch.linalg.solve(products[chosen][:, chosen], with_target[chosen]).float()
    linear = mean_linear + best[:signal_count]
    kept_units = units[:, [column - signal_count for column in chosen[signal_count:]]]
    return Network(
        torch.column_stack([linear, kept_units]), torch.cat([torch.zeros(1), best[signal_count:]])
    )


def _centred(columns: Tensor, exists: Tensor) -> Tensor:
    """A row for each candidate, less its phrase's mean. A softmax does not see that mean."""
    shares = exists / exists.sum(1, keepdim=True)
    return (columns - (columns * shares[..., None]).sum(1, keepdim=True))[exists]


def _most_useful(products: Tensor, with_target: Tensor, chosen: list[int]) -> int:
    """The column that takes most from the squared error that the chosen ones leave."""
    by_chosen = torch.linalg.solve(products[chosen][:, chosen], products[chosen])
    with_error = with_target - with_target[chosen] @ by_chosen
    unexplained = products.diag() - (products[chosen] * by_chosen).sum(0)
    gains = with_error**2 / unexplained.clamp(min=UNIT_RIDGE)
    gains[chosen] = -1
    return int(gains.argmax())
