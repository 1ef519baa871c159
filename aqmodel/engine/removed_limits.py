"""A warning whose limit leaves the settings stands until the next issue, which carries it on or ends it."""

from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np

from aqmodel.engine.batch import Batch
from aqmodel.engine.places import places_from
from aqmodel.engine.region import MEAN_NAME, Region
from aqmodel.readings import Array
from aqmodel.standards import Limit


def note_removed(region: Region, old: Sequence[Limit], new: Sequence[Limit]) -> None:
    """While the region's places still have the old limits."""
    names = [MEAN_NAME, *region.head.stations]
    gone = places_from(region.mean + region.places, len(old))["warned"] & [limit not in new for limit in old]
    for row, index in np.argwhere(gone).tolist():
        counts = region.head.removed_warnings.setdefault(old[index].standard, {})
        counts[names[row]] = counts.get(names[row], 0) + 1


def removals(batch: Batch, standard: str) -> tuple[Array, Array]:
    """[region, row]: how many warned limits were removed since the last issue, and whether any was in this episode."""
    removed, lost = np.zeros(batch.places.shape, np.int64), np.zeros(batch.places.shape, bool)
    for index, head in enumerate(batch.heads):
        if counts := head.removed_warnings.get(standard):
            names = MEAN_NAME, *head.stations
            removed[index] = [counts.get(name, 0) for name in names]
            lost[index] = [name in counts for name in names]
    return removed, lost


def carry_removals(batch: Batch, issuing: Array, going_on: Mapping[str, Array]) -> None:
    """After an issue. `going_on` is, by standard, the [region, row] whose warning has lost a limit and stands."""
    for index, head in enumerate(batch.heads):
        if head.removed_warnings and issuing[index]:
            head.removed_warnings = {
                standard: dict.fromkeys(compress((MEAN_NAME, *head.stations), rows[index]), 0)
                for standard, rows in going_on.items()
                if rows[index].any()
            }
