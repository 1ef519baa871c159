"""Training the default model: an expert for each situation that the data show often enough."""

from collections.abc import Sequence

from threadpoolctl import threadpool_limits

from aqmodel.forecast.methods import Progress
from aqmodel.forecast.model_file import Manifest, pack, unpack
from aqmodel.forecast.pooled import features, hour_features, starter, weather_features
from aqmodel.forecast.pooled.examples import Examples, examples_of
from aqmodel.forecast.pooled.expert import Expert, first_estimate
from aqmodel.forecast.pooled.fitting import MIN_DAYS, Recipe, fit_expert
from aqmodel.forecast.pooled.forecaster import DAYS, HOURLY, WITH_WEATHER, PooledForecaster, to_file
from aqmodel.forecast.pooled.selection import is_portable
from aqmodel.history import History
from aqmodel.window import LEADS, Issue

_PENALTIES_ON_STARTER = (1200, 3000, 10_000, 100_000)
"""The starter is already near the mark, so it takes more evidence to move away from it."""


def train(method: str, histories: Sequence[History], progress: Progress) -> bytes:
    shipped = unpack(starter.shipped())
    inherited = {} if starter.has_seen_later_days(shipped, histories) else PooledForecaster(shipped).experts
    experts, hourly = dict(inherited), [each for each in histories if each.has_hours]
    plan: list[tuple[str, Issue, Sequence[History]]] = [(DAYS, "daily", histories)]
    plan += [(situation, issue, hourly) for issue, situation in HOURLY.items() if hourly]
    # One thread for linear algebra, so that the same data give the same bytes on any number of cores.
    with threadpool_limits(1):
        for step, (situation, issue, sources) in enumerate(plan):
            progress(step / len(plan), f"computing features ({situation})")
            if examples := examples_of(sources, issue):
                progress((step + 0.2) / len(plan), f"fitting and calibrating ({situation})")
                experts |= _fit_situation(situation, issue, examples, inherited.get(situation))

    trained_until = {history.region: history.last_day for history in histories}
    too_few = f"Fewer than {MIN_DAYS} days to learn from"
    if DAYS not in experts:
        notes = {"fallback": f"{too_few}, and the starter has seen later days of this place: persistence stands in."}
        return pack(Manifest(method=method, kind="persistence", trained_until=trained_until, notes=notes), {})
    learnt = [situation for situation, expert in experts.items() if expert is not inherited.get(situation)]
    described: dict[str, object] = {"learnt": learnt, "builds_on_starter": bool(inherited)}
    if not learnt:
        described["fallback"] = f"{too_few}: the starter stands in."
    if inherited:
        described["credit"] = shipped.manifest.notes["credit"]
        for region, day in shipped.manifest.trained_until.items():
            trained_until[region] = max(day, trained_until.get(region, day))
    return to_file(method, experts, trained_until, described)


def _fit_situation(situation: str, issue: Issue, examples: Examples, parent: Expert | None) -> dict[str, Expert]:
    """The situation's expert, and one that corrects it with the weather forecast."""
    names = features.DAILY
    if situation != DAYS:
        names, examples = (*names, *hour_features.NAMES), examples.rows(examples.facts["has_hours"])
    if not parent and not examples.spans_seasons():  # The coming season is then as foreign as another city.
        names = tuple(filter(is_portable, names))
    experts = {}
    start = parent.estimate(examples.features) if parent else first_estimate(examples.features, LEADS[issue])
    recipe = Recipe(names, _PENALTIES_ON_STARTER) if parent else Recipe(names)
    if fitted := fit_expert(situation, examples, recipe, parent, start):
        parent, start = fitted
        experts[situation] = parent
    if parent and (rows := examples.facts["has_weather"]).any():
        recipe = Recipe((*names, *weather_features.NAMES))
        if fitted := fit_expert(situation + WITH_WEATHER, examples.rows(rows), recipe, parent, start.rows(rows)):
            experts[situation + WITH_WEATHER] = fitted[0]
    return experts
