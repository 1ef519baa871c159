import numpy as np
import pytest

from aqmodel.forecast.pooled.perceptrons import averaged, fit_network

ROWS = np.random.default_rng(0).normal(size=(2000, 4)).astype(np.float32)
BENT = np.repeat(np.abs(ROWS[:, :1]) / 4, 3, axis=1)


@pytest.fixture(scope="module")
def networks():
    return [fit_network(ROWS, BENT, np.ones(len(ROWS), np.float32), np.full(4, 2.0), seed) for seed in range(2)]


def test_a_network_learns_what_no_line_can(networks):
    assert np.mean((networks[0](ROWS) - BENT) ** 2) < 0.2 * BENT.var()


def test_networks_joined_into_one_give_their_mean(networks):
    np.testing.assert_allclose(averaged(networks)(ROWS), np.mean([each(ROWS) for each in networks], axis=0), atol=1e-5)
