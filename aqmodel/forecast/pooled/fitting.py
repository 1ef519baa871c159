"""Fitting one expert: ridge regressions, then a second opinion on the headline, then the spread."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from aqmodel.forecast.compare import HEADLINE
from aqmodel.forecast.pooled.calibration import calibrate
from aqmodel.forecast.pooled.examples import Examples
from aqmodel.forecast.pooled.expert import HEADLINE_COLUMNS, Description, Estimate, Expert, opinion_apart, opinion_start
from aqmodel.forecast.pooled.export import graph_of
from aqmodel.forecast.pooled.features import INDEX, Features
from aqmodel.forecast.pooled.ridge import fit_ridge
from aqmodel.forecast.pooled.second_opinion import Opinion, fit_opinion, shares_by_lead
from aqmodel.forecast.pooled.selection import weight_in_centre, weight_in_spread
from aqmodel.forecast.pooled.tweedie import towards_mean
from aqmodel.forecast.scale import to_log
from aqmodel.readings import Array, Floats
from aqmodel.variables import TARGETS

MIN_DAYS = 45
"""Region-days with an outcome, below which nothing is learnt about a lead and target."""

_BLOCKS = 5
_MIN_DAYS_FOR_OPINION = 300
_LARGEST_CHANGE = 2
_LEAST_DEVIATION = 0.05
_INTERCEPT_SCALE = 3
_SPREAD_PENALTIES = (30, 100, 300, 1000)


@dataclass(frozen=True)
class Recipe:
    features: Sequence[str]
    penalties: Sequence[float] = (150, 300, 600, 1200, 3000, 10_000, 100_000)
    """In region-days."""
    volatility_power: float = 0.5
    caution: float = 1
    """The share of each fitted change that is forecast."""
    second_opinion: bool = True


def fit_expert(
    name: str, examples: Examples, recipe: Recipe, parent: Expert | None, start: Estimate
) -> tuple[Expert, Estimate] | None:
    """An expert that corrects `start`, and its estimates for held-out days. None if those are too few."""
    if examples.region_days() < MIN_DAYS:
        return None
    fit = _Fit(examples, recipe, start)
    if not fit.learnt.any() or not fit.names:
        return None
    fit.fit_centres()
    if recipe.second_opinion and fit.days[0, HEADLINE_COLUMNS].max() >= _MIN_DAYS_FOR_OPINION:
        fit.fit_opinion(examples.features)
    held_out = fit.fit_spreads()
    calibration = calibrate(examples, held_out, fit.learnt, parent.description if parent else None)
    description = Description(
        parent=parent.name if parent else None,
        features=fit.names,
        volatility_power=recipe.volatility_power,
        knows=np.logical_or(fit.learnt.any(axis=0), parent.knows if parent else False).tolist(),
        quantiles=calibration.quantiles.tolist(),
        lift=calibration.lift.tolist(),
        cutoffs=calibration.cutoffs,
        opinion_shares=fit.opinion_shares.tolist(),
    )
    graph = graph_of(fit.mean, fit.deviation, fit.linear.reshape(len(fit.linear), -1), fit.opinion)
    return Expert(name, description, graph, parent), held_out


class _Fit:
    def __init__(self, examples: Examples, recipe: Recipe, start: Estimate) -> None:
        self._recipe, self._start = recipe, start
        self._weight_in_centre = partial(weight_in_centre, spans_seasons=examples.spans_seasons())
        self._logs = to_log(examples.observed)
        self._given = ~np.isnan(self._logs - start.centre)
        outputs = self._given.shape[1:]
        self.days = np.reshape([examples.region_days(self._given[:, *each]) for each in np.ndindex(outputs)], outputs)
        self.learnt = self.days >= MIN_DAYS

        # Blocks of whole days in a row: days dealt at random would be predicted from their own neighbours.
        day = examples.facts["day"]
        edges = [*np.searchsorted(day, day[np.arange(_BLOCKS) * len(day) // _BLOCKS]).tolist(), len(day)]
        self._blocks = [slice(*pair) for pair in pairwise(edges) if pair[0] < pair[1]]

        self._standardise(examples.features.values)
        self._unit = examples.features.volatility[:, None] ** recipe.volatility_power
        change = np.clip((self._logs - start.centre) / self._unit, -_LARGEST_CHANGE, _LARGEST_CHANGE)
        self._change = np.nan_to_num(change)
        # Skill is judged in µg/m³, where the dirty days count most. Full weights would waste the others.
        weights = np.nan_to_num(np.exp((self._logs + start.centre) / 3))
        self._weights = (weights * self.days / np.maximum(weights.sum(axis=0), 1e-9)).astype(np.float32)

        self._centre = start.centre.copy()
        """For each row, from the fits that did not see its block."""
        self.linear = np.zeros((len(self._inputs), 2, *outputs), np.float32)
        self._linear_without = np.zeros((len(self._blocks), len(self._inputs), *outputs), np.float32)
        self.opinion: Opinion | None = None
        self.opinion_shares: Array = np.zeros(0)

    def _standardise(self, values: Floats) -> None:
        targets = [TARGETS[target] for target in np.flatnonzero(self.learnt.any(axis=0))]
        self.names, means, deviations, columns = [], [], [], []
        for name in self._recipe.features:
            column = values[INDEX[name]]
            wanted = any(self._weight_in_centre(name, target) or weight_in_spread(name, target) for target in targets)
            if wanted and len(given := column[~np.isnan(column)]) and (deviation := given.std()) > 0:
                self.names.append(name)
                means.append(given.mean())
                deviations.append(deviation + _LEAST_DEVIATION)
                columns.append(np.nan_to_num((column - means[-1]) / deviations[-1]))
        self.mean, self.deviation = np.array(means, np.float32), np.array(deviations, np.float32)
        self._inputs = np.stack([*columns, np.ones(values.shape[1], np.float32)])

    def _inputs_for(self, weight: Callable[[str, str], float], target: int) -> tuple[Array, Floats, Array]:
        scales = np.array([*(weight(name, TARGETS[target]) for name in self.names), _INTERCEPT_SCALE], np.float64)
        used = np.flatnonzero(scales)
        return used, self._inputs[used], scales[used]

    def fit_centres(self) -> None:
        for target in np.flatnonzero(self.learnt.any(axis=0)).tolist():
            used, inputs, scales = self._inputs_for(self._weight_in_centre, target)
            for lead in np.flatnonzero(self.learnt[:, target]):
                change, weights = self._change[:, lead, target], self._weights[:, lead, target]
                ridge = fit_ridge(inputs, change, weights, self._blocks, scales, self._recipe.penalties)
                if target in HEADLINE_COLUMNS:
                    unit, fitted = self._unit[:, 0, target], ridge.coefficients @ inputs
                    centre = self._start.centre[:, lead, target] + unit * fitted
                    step, weights = towards_mean(self._logs[:, lead, target], centre, unit)
                    change, weights = fitted + step, weights * np.float32(self.days[lead, target])
                    ridge = fit_ridge(inputs, change, weights, self._blocks, scales, self._recipe.penalties)
                self.linear[used, 0, lead, target] = self._recipe.caution * ridge.coefficients
                self._linear_without[:, used, lead, target] = self._recipe.caution * ridge.by_block
        for block, linear in zip(self._blocks, self._linear_without, strict=True):
            self._centre[block] += self._unit[block] * np.tensordot(self._inputs[:, block].T, linear, 1)

    def fit_opinion(self, features: Features) -> None:
        scales = np.array([self._weight_in_centre(name, HEADLINE[0]) for name in self.names], np.float64)
        logs, weights, start, unit, linear_without = (
            each[..., HEADLINE_COLUMNS]
            for each in (self._logs, self._weights, self._start.centre, self._unit, self._linear_without)
        )
        lines = [start[:, 0] + unit[:, 0] * (self._inputs.T @ linear[:, 0]) for linear in linear_without]
        moves = [logs[:, 0] - line - opinion_start(line, features) for line in lines]
        self.opinion = fit_opinion(self._inputs[:-1], scales, moves, weights[:, 0].sum(axis=1), self._blocks)
        if self.opinion:
            line = self._centre[..., HEADLINE_COLUMNS]
            apart = opinion_apart(line[:, 0], self.opinion.held_out, features)
            shares = shares_by_lead(np.nan_to_num(apart), np.nan_to_num(logs - line), weights)
            self.opinion_shares = shares.round(3)[:, None] * self.learnt[:, HEADLINE_COLUMNS]
            self._centre[..., HEADLINE_COLUMNS] += self.opinion_shares * apart

    def fit_spreads(self) -> Estimate:
        """The log of the mean size of a held-out error, as a gamma regression."""
        centre, log_spread = self._centre, self._start.log_spread.copy()
        sizes = np.nan_to_num(np.abs(self._logs - centre))
        for target in np.flatnonzero(self.learnt.any(axis=0)).tolist():
            used, inputs, scales = self._inputs_for(weight_in_spread, target)
            for lead in np.flatnonzero(self.learnt[:, target]):
                given = self._given[:, lead, target]
                weights = given * np.float32(self.days[lead, target] / given.sum())
                relative = sizes[:, lead, target] / np.exp(log_spread[:, lead, target])
                widening = np.zeros(len(given), np.float32)
                for _ in range(3):
                    working = widening + np.minimum(relative / np.exp(widening), 5) - 1
                    ridge = fit_ridge(inputs, working, weights, self._blocks, scales, _SPREAD_PENALTIES)
                    widening = ridge.coefficients @ inputs
                self.linear[used, 1, lead, target] = ridge.coefficients
                for block, coefficients in zip(self._blocks, ridge.by_block, strict=True):
                    log_spread[block, lead, target] += coefficients @ inputs[:, block]
        return Estimate(centre, log_spread)
