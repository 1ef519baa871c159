"""From a prediction to a yes, no or unknown for every limit."""

from dataclasses import dataclass

import numpy as np

from aqmodel.aqi import india_sub_index, published
from aqmodel.engine.places import NO, NOT_MEASURED, UNKNOWN, UNPROVEN, YES
from aqmodel.forecast.forecaster import Forecaster
from aqmodel.inputs import Rules
from aqmodel.readings import Array
from aqmodel.variables import COLUMN, DAILY_MEAN_OF, POLLUTANTS, TARGETS
from aqmodel.window import RETIRE_DAYS, Window

_SCALES = np.array([1000.0 if name in ("co", "co_8h", "pb") else 100.0 for name in TARGETS])


@dataclass(frozen=True)
class Decided:
    """Arrays are [region, row, lead, target or limit], rounded as they are published."""

    value: Array
    low: Array
    high: Array
    probability: Array
    answer: Array
    cutoff: Array
    """[lead, limit]"""
    persistence: Array
    """[region, row, target]"""
    fallback: Array
    used_weather: Array


def rounded(values: Array) -> Array:
    """Forecasts over a last axis of `TARGETS`, as doubles that print short."""
    result: Array = np.rint(values * _SCALES) / _SCALES
    return result


def thousandths(values: Array) -> Array:
    result: Array = values.astype(np.float64).round(3)
    return result


def decide(window: Window, model: Forecaster, rules: Rules) -> Decided:
    prediction = model.predict(window)
    cutoff = thousandths(model.cutoffs(window.issue, rules.limits))
    for index, limit in enumerate(rules.limits):
        if limit.standard in rules.cutoffs:
            cutoff[:, index] = rules.cutoffs[limit.standard]

    # An 8-hour limit is asked about twice: for its own variable, and for the 24-hour mean that may stand in.
    count = len(rules.limits)
    eight_hour = [index for index, limit in enumerate(rules.limits) if limit.variable in DAILY_MEAN_OF]
    asked = [(limit.variable, limit.threshold) for limit in rules.limits]
    asked += [(DAILY_MEAN_OF[asked[index][0]], asked[index][1]) for index in eight_hour]
    targets = np.array([COLUMN[variable] for variable, _ in asked])
    chance = prediction.probability(targets, np.array([threshold for _, threshold in asked], np.float32))
    # Rounded down, so that the published figure is at the cut-off only if the real one is.
    probability = np.floor(chance.astype(np.float64) * 1000) / 1000

    forecastable = ~np.isnan(window.latest)
    if window.issue == "evening":
        # A place without the last 24 hours keeps its daily forecast.
        forecastable &= window.age == 0
        measured = forecastable
    else:
        measured = ~np.isnan(np.fmax.reduce(window.reported[:, :, -RETIRE_DAYS:, : len(TARGETS)], axis=2))
        measured[:, 0] |= measured[:, 1:].any(axis=1)
    probability = np.where(forecastable[..., None, targets], probability, np.nan)
    answer = _answers(window, measured, targets, probability >= np.hstack([cutoff, cutoff[:, eight_hour]]))

    of_aqi = np.array([threshold if variable == "aqi" else np.inf for variable, threshold in asked])
    for index, instead in zip(_missing_indices(window), (UNKNOWN, UNPROVEN), strict=True):
        answer[(answer == NO) & (index[..., None, None] > of_aqi)] = instead

    by_mean = answer[..., count:]
    own = answer[..., eight_hour]
    stands_in = (own == NOT_MEASURED) | ((own == UNKNOWN) & (by_mean == YES))
    answer[..., eight_hour] = np.where(stands_in, np.where(by_mean == NO, UNPROVEN, by_mean), own)
    probability[..., eight_hour] = np.where(stands_in, probability[..., count:], probability[..., eight_hour])

    value, low, high = (
        np.where(forecastable[:, :, None], rounded(each), np.nan)
        for each in (prediction.value, prediction.low, prediction.high)
    )
    persistence = np.where(forecastable, thousandths(window.latest), np.nan)
    fallback = prediction.fallback & forecastable
    return Decided(
        value,
        low,
        high,
        probability[..., :count],
        answer[..., :count],
        cutoff,
        persistence,
        fallback,
        prediction.used_weather,
    )


def _missing_indices(window: Window) -> Array:
    """[still measured or retired, region, row]: the highest last sub-index of the pollutants missing now, or 0.

    The AQI of the others says nothing about them, so it falls when the leading pollutant's analyser fails.
    """
    highest = np.zeros((2, *window.latest.shape[:2]))
    missing = np.isnan(window.reported[:, :, -1, : len(POLLUTANTS)])
    for column in np.flatnonzero(missing.any(axis=(0, 1))).tolist():
        backwards = window.reported[:, :, ::-1, column]
        age = np.isnan(backwards).argmin(axis=2)
        region, row = np.nonzero(age)
        if len(row):
            age = age[region, row]
            index = published(india_sub_index(POLLUTANTS[column], backwards[region, row, age]))
            np.fmax.at(highest, ((age >= RETIRE_DAYS).astype(np.intp), region, row), index)
    return highest


def _answers(window: Window, measured: Array, targets: Array, likely: Array) -> Array:
    """Only a fresh, trusted value can give a no. An older or doubtful one can still warn."""
    trusted = ~np.isnan(window.days[:, :, -1, : len(TARGETS)])
    otherwise = np.where(trusted, NO, np.where(measured, UNKNOWN, NOT_MEASURED)).astype(np.int8)
    # Too few stations say nothing about a whole region.
    likely[:, 0] &= (window.age[:, 0] == 0)[:, None, targets]
    return np.where(likely, np.int8(YES), otherwise[..., None, targets])
