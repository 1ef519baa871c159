"""Boosted trees for the second opinion.

scikit-learn's boosters have one output. Particles and the AQI move together, so one tree serves all three here, at a
third of the cost.
"""

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from aqmodel.readings import Floats

TOTAL_RATE = 9
"""Shared out among a booster's trees. More trees then learn no more, but with less noise."""

_POOL, _ROWS_PER_TREE = 40_000, 1500


def boost(rows: Floats, outcomes: Floats, weights: Floats, count: int, seed: int) -> list[DecisionTreeRegressor]:
    """The forecast is `TOTAL_RATE` times the mean of the trees."""
    random = np.random.RandomState(seed)
    pool = random.choice(
        len(rows), min(_POOL, 2 * len(rows)), p=weights.astype(np.float64) / weights.sum(dtype=np.float64)
    )
    rows, residuals, trees = rows[pool], outcomes[pool].astype(np.float64), []
    with config_context(skip_parameter_validation=True):
        for _ in range(count):
            sample = random.randint(len(rows), size=_ROWS_PER_TREE)
            tree = DecisionTreeRegressor(max_depth=4, max_features=0.1, min_samples_leaf=20, random_state=random)
            trees.append(tree.fit(rows[sample], residuals[sample], check_input=False))
            residuals -= TOTAL_RATE / count * tree.predict(rows, check_input=False)
    return trees


def forecast(trees: list[DecisionTreeRegressor], rows: Floats) -> Floats:
    total: Floats = TOTAL_RATE * np.mean([tree.predict(rows, check_input=False) for tree in trees], axis=0)
    return total
