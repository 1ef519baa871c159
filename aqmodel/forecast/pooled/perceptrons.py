"""Small perceptrons, whose errors differ enough from the trees' to be worth averaging in."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

from aqmodel.readings import Array, Floats

_ROWS, _NOISE, _GAIN = 12_000, 0.7, 4


@dataclass(frozen=True)
class Network:
    """One hidden layer of rectifiers. Each matrix ends with a row of biases."""

    hidden: Floats
    output: Floats

    def __call__(self, rows: Floats) -> Floats:
        result: Floats = np.maximum(rows @ self.hidden[:-1] + self.hidden[-1], 0) @ self.output[:-1] + self.output[-1]
        return result


def fit_network(rows: Floats, outcomes: Floats, weights: Floats, scales: Array, seed: int) -> Network:
    """Noise is added to the inputs, because a day's stations are near copies that would be learnt by heart."""
    random = np.random.default_rng(seed)
    sample = random.choice(len(rows), _ROWS, p=weights.astype(np.float64) / weights.sum(dtype=np.float64))
    noisy = (rows[sample] * scales + random.normal(0, _NOISE, (_ROWS, len(scales)))).astype(np.float32)
    model = MLPRegressor(
        hidden_layer_sizes=(48,), alpha=0.3, max_iter=4, batch_size=128, learning_rate_init=0.002, random_state=seed
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(noisy, outcomes[sample] * _GAIN)
    hidden = np.vstack([model.coefs_[0] * scales[:, None], model.intercepts_[0]])
    return Network(hidden.astype(np.float32), np.vstack([model.coefs_[1], model.intercepts_[1]]) / _GAIN)


def averaged(networks: Sequence[Network]) -> Network:
    slopes, biases = np.vstack([each.output[:-1] for each in networks]), sum(each.output[-1] for each in networks)
    return Network(np.hstack([each.hidden for each in networks]), np.vstack([slopes, biases]) / len(networks))
