import numpy as np
import pytest

from aqmodel.forecast.graph import Graph
from aqmodel.forecast.methods import train
from aqmodel.forecast.model_file import load
from aqmodel.forecast.pooled import boosting
from aqmodel.forecast.pooled.expert import HEADLINE_COLUMNS, opinion_apart
from aqmodel.forecast.pooled.export import graph_of
from aqmodel.forecast.pooled.features import features_of
from aqmodel.forecast.pooled.second_opinion import TREE_SHARE, fit_opinion, shares_by_lead
from aqmodel.history import Dataset
from aqmodel.simulation import simulate

RANDOM = np.random.default_rng(0)
ROWS = RANDOM.normal(size=(2000, 4)).astype(np.float32)
WIDER = np.hstack([RANDOM.normal(size=(len(ROWS), 1)).astype(np.float32), ROWS])
BENT = np.repeat(np.abs(ROWS[:, :1]) / 4, 3, axis=1)
HALVES = [slice(0, 1000), slice(1000, 2000)]
EQUAL = np.ones(len(ROWS), np.float32)


def _opinion(moves, weights=EQUAL):
    return fit_opinion(WIDER.T, np.array([0.0, 2, 2, 2, 2]), [moves, moves], weights, HALVES)


@pytest.fixture(scope="module")
def opinion():
    return _opinion(np.where([True, True, False], BENT, np.float32(np.nan)))


def test_it_learns_what_no_line_can_and_fills_a_missing_outcome_from_the_others(opinion):
    assert (np.mean((opinion.held_out - BENT) ** 2, axis=0) < 0.2 * BENT.var()).all()


def test_a_held_out_forecast_knows_nothing_of_its_own_block(opinion):
    changed = np.where([True, True, False], BENT, np.float32(np.nan))
    changed[HALVES[0]] = 1
    np.testing.assert_array_equal(_opinion(changed).held_out[HALVES[0]], opinion.held_out[HALVES[0]])


def test_there_is_none_where_no_block_can_be_held_out():
    assert _opinion(BENT, EQUAL * (np.arange(len(ROWS)) < 1000)) is None


def test_the_graph_gives_the_line_and_then_the_opinion(opinion):
    graph = graph_of(np.zeros(5), np.ones(5), np.ones((6, 2)), opinion)
    line, served = np.hsplit(Graph(graph, 5)(WIDER), [2])
    expected = TREE_SHARE * boosting.forecast(opinion.trees, ROWS) + (1 - TREE_SHARE) * opinion.network(ROWS)
    np.testing.assert_allclose(line[:, 0], WIDER.sum(axis=1) + 1, atol=1e-4)
    np.testing.assert_allclose(served, expected, atol=1e-3)


@pytest.mark.parametrize(("borne_out", "share"), [(-2, 0), (0, 0.25), (0.5, 0.5), (3, 0.8)])
def test_its_share_follows_the_held_out_days_within_bounds(borne_out, share):
    apart = BENT[:, None]
    assert shares_by_lead(apart, borne_out * apart, np.ones_like(apart)) == pytest.approx([share])


@pytest.mark.parametrize(("days", "shared"), [(250, []), (400, [True, False, True])])
def test_it_needs_most_of_a_year_and_has_no_say_on_a_pollutant_that_it_never_saw(days, shared):
    city = simulate(19_000, days, stations=2)
    without_pm10 = Dataset(city.readings.drop(columns="pm10"), city.timezones)
    shares = load(train("default", without_pm10.histories())).experts["days"].description.opinion_shares
    assert [share > 0 for by_target in shares[:1] for share in by_target] == shared


@pytest.mark.parametrize(("days", "trust"), [(3, 0.2), (15, 1), (40, 1)])
def test_it_counts_for_little_until_a_station_has_a_usual_level(days, trust):
    (history,) = simulate(19_000, days, stations=1, missing=0).histories()
    features = features_of(next(history.windows("daily", 19_000)), False, False)
    apart = opinion_apart(features.midway[:, HEADLINE_COLUMNS], np.ones((2, 3), np.float32), features)
    np.testing.assert_allclose(apart, trust, rtol=1e-5)
