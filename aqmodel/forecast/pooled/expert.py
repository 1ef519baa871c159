"""One graph with its calibration. It serves one situation, and may correct a parent instead of starting afresh."""

from dataclasses import dataclass
from functools import cached_property

import msgspec
import numpy as np

from aqmodel.errors import FormatError
from aqmodel.forecast.compare import HEADLINE
from aqmodel.forecast.graph import Graph
from aqmodel.forecast.pooled.distribution import LEVELS, Shapes
from aqmodel.forecast.pooled.features import INDEX, Features
from aqmodel.readings import Array, Floats
from aqmodel.variables import COLUMN, TARGETS
from aqmodel.window import HISTORY_DAYS

HEADLINE_COLUMNS = [COLUMN[name] for name in HEADLINE]
_AGES = [INDEX[f"doubt.{target}.age"] for target in TARGETS]
_GAPS = [INDEX[f"doubt.{target}.gaps"] for target in HEADLINE]
_PULL, _DAYS_FOR_USUAL = 0.6, 15
# The spread before anything is learnt: a share of the row's usual change, which grows with the days ahead.
_FIRST_SPREAD, _GROWTH = 0.17, 0.3
_LOG_SPREADS = (np.log(0.02), np.log(1.0))

Cutoffs = list[tuple[float, float]]
"""Thresholds in rising order, each with its cut-off."""


class Description(msgspec.Struct, frozen=True):
    """An expert's part of the manifest. Nested lists are [lead, target]."""

    parent: str | None
    features: list[str]
    volatility_power: float
    """The graph's changes are in units of the row's volatility to this power."""
    knows: list[bool]
    """[target]: whether it or a parent has learnt it. Persistence stands in for the others."""
    quantiles: list[list[list[float]]]
    lift: list[list[float]]
    """The mean lies this many squared spreads above the centre."""
    cutoffs: list[list[Cutoffs]]
    opinion_shares: list[list[float]] = []
    """[lead, headline]; empty where the graph gives no second opinion."""


@dataclass(frozen=True)
class Estimate:
    """[row, lead, target], on the log scale."""

    centre: Floats
    log_spread: Floats

    def rows(self, chosen: Array) -> "Estimate":
        return Estimate(self.centre[chosen], self.log_spread[chosen])

    @property
    def spread(self) -> Floats:
        spread: Floats = np.exp(np.clip(self.log_spread, *_LOG_SPREADS, dtype=np.float32))
        return spread


def first_estimate(features: Features, leads: int) -> Estimate:
    """No change, give or take the usual."""
    ahead = np.exp(features.values[_AGES].T)[:, None] + np.arange(leads, dtype=np.float32)[:, None]
    log_spread = np.log(_FIRST_SPREAD * features.volatility)[:, None] + _GROWTH * np.log(ahead)
    return Estimate(np.repeat(features.now[:, None], leads, axis=1), log_spread)


def opinion_start(line: Floats, features: Features) -> Floats:
    """From the line's [row, headline] at lead 1, how far off the second opinion starts."""
    start: Floats = _PULL * (features.midway[:, HEADLINE_COLUMNS] - line)
    return start


def opinion_apart(line: Floats, learnt: Floats, features: Features) -> Floats:
    """How far from the line it ends, as [row, 1, headline]. A new station has no usual yet, so it keeps to the line."""
    trust = np.minimum((1 - features.values[_GAPS].T) * (HISTORY_DAYS / _DAYS_FOR_USUAL), 1)
    apart: Floats = trust * (opinion_start(line, features) + learnt)
    return apart[:, None]


class Expert:
    def __init__(self, name: str, description: Description, graph: bytes, parent: "Expert | None") -> None:
        if unknown := [feature for feature in description.features if feature not in INDEX]:
            raise FormatError(f"the model needs a feature that this release lacks ({unknown[0]}): train it again")
        self.name, self.description, self.graph, self.parent = name, description, graph, parent
        self.leads = len(description.lift)
        self.knows: Array = np.array(description.knows)
        self._columns = np.array([INDEX[feature] for feature in description.features])
        self._shares = np.array(description.opinion_shares, np.float32)
        self._run = Graph(graph, len(self._columns))
        if not self._fits_together():
            raise FormatError(f"the model file is damaged: the parts of its expert {name!r} do not fit together")

    def _fits_together(self) -> bool:
        each, opinions = (self.leads, len(TARGETS)), len(HEADLINE) * bool(self._shares.size)
        return (
            self._run.outputs == 2 * self.leads * len(TARGETS) + opinions
            and (not self.parent or self.parent.leads == self.leads)
            and self._shares.shape == ((self.leads, opinions) if opinions else (0,))
            and bool(((self._shares >= 0) & (self._shares <= 1)).all())
            and self.knows.shape == (len(TARGETS),)
            and np.shape(self.description.lift) == each
            and np.shape(self.description.quantiles) == (*each, len(LEVELS))
            and [sum(map(bool, by_target)) for by_target in self.description.cutoffs] == [len(TARGETS)] * self.leads
        )

    @cached_property
    def shapes(self) -> Shapes:
        return Shapes(np.array(self.description.quantiles), np.array(self.description.lift))

    def estimate(self, features: Features) -> Estimate:
        start = self.parent.estimate(features) if self.parent else first_estimate(features, self.leads)
        output = self._run(np.ascontiguousarray(features.values[self._columns].T))
        linear, opinion = np.hsplit(output, [2 * self.leads * len(TARGETS)])
        change, widening = linear.reshape(len(linear), 2, self.leads, len(TARGETS)).swapaxes(0, 1)
        centre = start.centre + features.volatility[:, None] ** self.description.volatility_power * change
        if self._shares.size:
            line = centre[:, 0, HEADLINE_COLUMNS]
            centre[..., HEADLINE_COLUMNS] += self._shares * opinion_apart(line, opinion, features)
        return Estimate(centre, start.log_spread + widening)

    def cutoff(self, lead: int, target: int, threshold: float) -> float:
        thresholds, cutoffs = zip(*self.description.cutoffs[lead][target], strict=True)
        return float(np.interp(threshold, thresholds, cutoffs))
