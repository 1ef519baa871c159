"""The clock of bare times: those whose stamp and header name none. A title may say that it is UTC's."""

import re

import numpy as np
import pandas as pd

from aqalert.files.account import Account, Mask
from aqalert.files.options import Options
from aqalert.files.tables import Table
from aqmodel.errors import AqalertError
from aqmodel.readings import Array

LOCAL, UNCLEAR = np.nan, np.inf
"""In place of minutes ahead of UTC."""
# A whole clause, so that neither `Download times are UTC` nor `Times are not UTC` is one.
_STATEMENT = re.compile(
    r"(?:^|[^\w\s])\s?(?:all )?(?:dates? (?:and|&) )?(?:times|time ?stamps?|time[ _]?zone|tz|time(?= is| in))"
    r"(?: (?:are|is|given|shown|reported|recorded|in))*[\s:=,(]{1,5}(?:utc|gmt)"
    r"(?: ?(?P<sign>[-+−–]) ?(?P<hours>0?\d|1[0-4])(?::?(?P<minutes>[0-5]\d))?)?(?= ?(?:$|[,;)\]]|\.(?!\d)))"
)
# With an offset, as in `Delhi (GMT+5:30)`, it only names the local zone.
_UTC = re.compile(r"(?<![a-z])(?:utc|gmt)(?![a-z]| ?[-+−–] ?0?[1-9])")
_LOCAL = re.compile(r"(?<![a-z])(?:local|ist)(?![a-z])")


def title_offset(table: Table, earlier: float = LOCAL) -> float:
    """What the title rows say of bare times. If nothing, `earlier` holds: the answer for the file's table before."""
    title = " ".join("; ".join(", ".join(filter(str.strip, row)) for row in table.above).lower().split())
    stated = {_minutes(found) for found in _STATEMENT.finditer(title)}
    if not stated:
        return UNCLEAR if _UTC.search(title) else earlier
    if len(stated) > 1 or (stated == {0} and (_LOCAL.search(title) or "timezone" in table.header.roles)):
        return UNCLEAR
    return stated.pop()


def _minutes(found: re.Match[str]) -> float:
    return (1 if found["sign"] == "+" else -1) * (60 * int(found["hours"] or 0) + int(found["minutes"] or 0))


def with_bare_offsets(offset: Array, bare: Mask, rows: pd.DataFrame, options: Options, account: Account) -> Array:
    """`offset`, filled in at the bare times that are not local. `rows` has each one's `title_offset`."""
    if options.times:
        return np.where(bare, 0 if options.times == "utc" else LOCAL, offset)
    titled = rows["title_offset"].to_numpy()
    if (unclear := bare & (titled == UNCLEAR)).any():
        raise AqalertError(
            f"{account.place(rows, int(unclear.argmax()))}: a title mentions UTC, but does not make clear whether "
            "the times are in it: give --times utc or --times local"
        )
    if (bare & ~np.isnan(titled)).any():
        account.note("times are read in the zone that a title gives them; --times local overrides this")
    return np.where(bare, titled, offset)
