"""A second forecast of tomorrow's particles and AQI, by boosted trees and perceptrons, to average with the line's.

They start between the line's forecast and `Features.midway`. Taught only the line's errors they mostly learn its noise,
and taught from nothing they waste what it knows.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from aqmodel.forecast.pooled import boosting
from aqmodel.forecast.pooled.perceptrons import Network, averaged, fit_network
from aqmodel.forecast.pooled.series import mean, within
from aqmodel.readings import Array, Floats

TREE_SHARE = 0.7

_TREES_A_BLOCK = 300
_PERCEPTRONS_A_BLOCK = 2
_LARGEST_MOVE = 1.5
_LARGEST_SCALE = 2
_USUAL_SHARES = np.array([0.5, 0.25, 0.15])
"""By lead."""
_EVIDENCE = 0.5
_LARGEST_SHARE = 0.8


@dataclass(frozen=True)
class Opinion:
    """It is `TREE_SHARE` of the trees' forecast, and the rest of the network's."""

    columns: Array
    """The inputs that it reads."""
    trees: Sequence[DecisionTreeRegressor]
    network: Network
    held_out: Floats
    """[row, headline], each from the learners that did not see its block."""


def fit_opinion(
    inputs: Floats, scales: Array, moves: Sequence[Floats], weights: Floats, blocks: Sequence[slice]
) -> Opinion | None:
    """`inputs` is [feature, row]. `moves` has, for each block, the [row, headline] to learn while it is held out.

    None if one block has all the weight.
    """
    columns = np.flatnonzero(scales)
    rows, scales = np.ascontiguousarray(inputs[columns].T), np.minimum(scales[columns], _LARGEST_SCALE) / 1.5
    outcomes, outside = [_completed(each) for each in moves], [weights.copy() for _ in blocks]
    for block, without in zip(blocks, outside, strict=True):
        without[block] = 0
    if not all(map(np.any, outside)):
        return None

    def boost(number: int) -> list[DecisionTreeRegressor]:
        return boosting.boost(rows, outcomes[number], outside[number], _TREES_A_BLOCK, seed=number)

    held_out, trees, networks = np.zeros_like(moves[0]), [], list[Network]()
    # Trees grow outside the interpreter's lock, and each booster has its own seed, so threads change only the time.
    with ThreadPoolExecutor() as threads:
        boosters = list(threads.map(boost, range(len(blocks))))
    for block, booster, outcome, without in zip(blocks, boosters, outcomes, outside, strict=True):
        seeds = range(len(networks), len(networks) + _PERCEPTRONS_A_BLOCK)
        own = [fit_network(rows, outcome, without, scales, seed) for seed in seeds]
        held_out[block] = TREE_SHARE * boosting.forecast(booster, rows[block])
        held_out[block] += (1 - TREE_SHARE) * averaged(own)(rows[block])
        trees += booster
        networks += own
    return Opinion(columns, trees, averaged(networks), held_out)


def _completed(moves: Floats) -> Floats:
    """A missing one of the three is taken to have moved as the others did."""
    moves = within(moves, _LARGEST_MOVE)
    return np.where(np.isnan(moves), np.nan_to_num(mean(moves, axis=1))[:, None], moves)


def shares_by_lead(apart: Floats, errors: Floats, weights: Floats) -> Array:
    """How much of the way to go from the line to the opinion. Arrays are [row, lead, headline].

    What the held-out days bear out is noisy even over years, so it counts only beside what is usual.
    """
    size = np.maximum((weights * apart**2).sum(axis=(0, 2)), 1e-9)
    borne_out = (weights * apart * errors).sum(axis=(0, 2)) / size
    usual = _USUAL_SHARES[: len(borne_out)]
    shares: Array = np.clip(usual + _EVIDENCE * (borne_out - usual), 0, _LARGEST_SHARE)
    return shares
