"""What the cells of a header row say about their columns."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from aqalert.files.account import Account, quoted
from aqalert.files.forms import (
    FILLER_WORDS,
    FORMS,
    GENERAL,
    INDEX_WORDS,
    LAST_RESORT,
    LOCAL_REMARK,
    OTHER_MEASURES,
    ROLES,
    TIME_REMARK,
    UNIT_SPELLINGS,
    USUAL_UNITS,
    UTC_DATES,
    Form,
)
from aqalert.files.options import Options
from aqmodel.errors import AqalertError
from aqmodel.variables import MEASURED, VARIABLES, spelling, variable_named

_BRACKETS = re.compile(r"(.+?)[(\[（]([^()\[\]（）]*)[)\]）]")
_LONGEST = 100


@dataclass(frozen=True)
class Quantity:
    variable: str
    unit: str
    """Empty where the file states none."""
    shared: bool = False
    """The unit is from a column that serves other variables too."""
    only_in_brackets: bool = False
    """The variable is named after words that may mean anything, as in `Feinstaub (PM10)`."""


class _Doubts(NamedTuple):
    """Reasons why a column may not hold a variable's readings, the gravest first. The least doubtful is read."""

    unmapped: bool = False
    sub_index: bool = False
    only_in_brackets: bool = False
    last_resort: bool = False
    unknown_unit: bool = False
    unlabelled: bool = False
    """It has neither a unit nor `Conc.`, so it may hold sub-indices."""
    filler: bool = False


@dataclass(frozen=True)
class Header:
    cells: list[str]
    form: Form
    roles: dict[str, int]
    quantities: dict[int, Quantity]
    rivals: dict[int, int]
    """Columns that may hold a variable's readings, each with the one that was chosen before it."""

    @property
    def dated(self) -> bool:
        return bool({"date", "time", "end"} & self.roles.keys()) or {"year", "month", "day"} <= self.roles.keys()

    @property
    def long(self) -> bool:
        """One value a row, with its variable named in another column."""
        return "parameter" in self.roles and "value" in self.roles

    @property
    def complete(self) -> bool:
        return self.form.indices or (self.dated and (self.long or bool(self.quantities)))

    @property
    def ignored(self) -> list[str]:
        used = {*self.roles.values(), *self.quantities}
        return [cell.strip() for index, cell in enumerate(self.cells) if index not in used and cell.strip()]


def mapped(options: Options) -> dict[str, str]:
    """`--map`, checked: a header's spelling to a variable, a role or `ignore`."""
    found = {}
    for column, given in options.columns.items():
        meaning = variable_named(given) or given.lower()
        if meaning not in (known := [*MEASURED, *ROLES, "ignore"]):
            raise AqalertError(f"--map: {quoted(given)} is not one of {', '.join(known)}")
        found[spelling(column)] = meaning
    return found


def header_of(cells: list[str], meanings: dict[str, str]) -> Header:
    names = [_name_and_unit(cell[:_LONGEST])[0] for cell in cells]
    spelt = [spelling(cell[:_LONGEST]) for cell in cells]
    present = {*spelt, *map(spelling, names)}
    form = next((each for each in FORMS if any(set(marks.split()) <= present for marks in each.marks)), GENERAL)
    told = {**form.columns, **meanings}
    plain = [each if each in told else _without_remark(cell, each) for cell, each in zip(cells, spelt, strict=True)]
    roles = {
        role: plain.index(found)
        for role, usual in ROLES.items()
        for found in [next((each for each in (*told, *usual) if each in plain and told.get(each, role) == role), None)]
        if found is not None
    }
    roles = _with_utc_date(roles, spelt, plain, told)
    roles = {role: index for role, index in roles.items() if role not in _superseded(set(roles))}
    for role in {"date", "time"} & roles.keys():
        if stated := re.search("(dd)mm+yy|mmddyy", spelt[roles[role]]):
            form = replace(form, date_order="dmy" if stated[1] else "mdy")
    quantities = {
        index: replace(found, unit=form.units.get(spelt[index], found.unit))
        for index, cell in enumerate(cells)
        if (found := quantity_of(cell, told))
    }
    doubts = {index: _doubts(cells[index][:_LONGEST], each, meanings, form) for index, each in quantities.items()}
    best = {quantities[index].variable: index for index in sorted(doubts, key=doubts.__getitem__)[::-1]}
    chosen, rivals = {}, {}
    for index, each in quantities.items():
        own, first = doubts[index], best[each.variable]
        if own == doubts[first]:
            chosen[index] = each
            if own.only_in_brackets and spelt[index] != spelt[first]:
                rivals[index] = first
        elif doubts[first].unmapped and not (own.sub_index or own.last_resort):
            rivals[index] = first
    return Header(cells, form, roles, chosen, rivals)


def _doubts(cell: str, quantity: Quantity, meanings: dict[str, str], form: Form) -> _Doubts:
    name, unit = _name_and_unit(cell)
    if spelling(cell) in meanings or (spelling(name) in meanings and not variable_named(name)):
        return _Doubts()
    doubts = _Doubts(
        unmapped=True,
        sub_index=names_index(unit),
        only_in_brackets=quantity.only_in_brackets,
        last_resort=spelling(name) in LAST_RESORT,
        unknown_unit=spelling(quantity.unit) not in ("", *VARIABLES[quantity.variable].conversions),
        unlabelled=not unit and "conc" not in cell.lower(),
        filler=bool(re.search(FILLER_WORDS, cell)),
    )
    # Stations side by side need not label a variable alike, and each needs its column.
    return doubts._replace(unmapped=False, unknown_unit=False, unlabelled=False) if form.stations_above else doubts


def names_index(text: str) -> bool:
    return bool(re.search(INDEX_WORDS, text))


def _only_in_brackets(text: str) -> bool:
    found = _BRACKETS.fullmatch(" ".join(re.sub(FILLER_WORDS, "", text).split()))
    return bool(found and variable_named(found[2]) and not variable_named(found[1]))


def note_brackets(quantity: Quantity, text: str, account: Account) -> None:
    if quantity.only_in_brackets:
        text, label = text.strip(), VARIABLES[quantity.variable].label
        account.note(f"{quoted(text)} is read as {label}; --map {f'{text[:_LONGEST]}=ignore'!r} overrides this")


def report_rivals(header: Header, name: str, account: Account) -> None:
    for index, first in header.rivals.items():
        taken, other = header.cells[first].strip(), header.cells[index].strip()
        _report_rival(header.quantities[first].variable, taken, other, index in header.quantities, name, account)


def _report_rival(variable: str, taken: str, other: str, equal: bool, name: str, account: Account) -> None:
    label = VARIABLES[variable].label
    if equal:
        raise AqalertError(
            f"{name}: {quoted(taken)} and {quoted(other)} may each be {label}: "
            f"name the readings with --map 'COLUMN={variable}'"
        )
    account.note(
        f"{label} is read from {quoted(taken)}, but may be in {quoted(other)}; "
        f"--map {quoted(f'{other}={variable}')} overrides this"
    )


def parameters_of(texts: list[str], meanings: dict[str, str], name: str, account: Account) -> dict[str, Quantity]:
    """The parameters of a long table that are read. As among columns, a name in brackets gives way to a plain one."""
    named = {text: quantity for text in texts if (quantity := quantity_of(text, meanings))}
    chosen, first = {}, dict[str, str]()
    for text, quantity in sorted(named.items(), key=lambda each: each[1].only_in_brackets):
        taken = text if names_index(quantity.unit) else first.setdefault(quantity.variable, text)
        if quantity.only_in_brackets and spelling(taken) != spelling(text):
            _report_rival(quantity.variable, taken, text, named[taken].only_in_brackets, name, account)
        else:
            note_brackets(quantity, text, account)
            chosen[text] = quantity
    return chosen


def _with_utc_date(roles: dict[str, int], spelt: list[str], plain: list[str], told: dict[str, str]) -> dict[str, int]:
    """Alone, `Date (UTC)` is a whole stamp. Beside a time of day that names no other zone, it is that time's date."""
    date = next((index for index, each in enumerate(spelt) if each in UTC_DATES and each not in told), None)
    others = {role: index for role, index in roles.items() if index != date}
    clock = others.get("time", others.get("hour"))
    if date is None or clock is None or "date" in roles or plain[clock] not in ("time", "hour"):
        return roles
    return roles if re.search(LOCAL_REMARK, spelt[clock]) else others | {"date": date}


def _without_remark(cell: str, spelt: str) -> str:
    """`Date (dd/mm/yyyy)` and `Time (IST)` have the roles of `Date` and `Time`."""
    found = _BRACKETS.fullmatch(" ".join(cell[:_LONGEST].split()))
    return spelling(found[1]) if found and re.fullmatch(TIME_REMARK, spelling(found[2])) else spelt


def _superseded(roles: set[str]) -> set[str]:
    """The parts of a stamp that another column gives whole. Beside a year and a month, a `Date` may be 1 to 31."""
    parts = set() if "hour" in roles else {"minute"}
    if {"time", "end"} & roles:
        parts |= {"hour", "minute"}
    if "date" in roles:
        return parts | {"day"} | (set() if {"year", "month"} <= roles else {"year", "month"})
    return parts | {"year", "month", "day"} if {"time", "end"} & roles else parts


def unit_named(text: str) -> str:
    return UNIT_SPELLINGS.get(spelling(text), text)


def quantity_of(text: str, meanings: dict[str, str]) -> Quantity | None:
    """The variable that a header or a parameter names, such as `NO2 (ppb)`, `pm25_ugm3` or `PM2.5 - Principal`."""
    name, unit = _name_and_unit(text[:_LONGEST])
    meaning = meanings.get(spelling(text[:_LONGEST])) or meanings.get(spelling(name))
    # In India `Sr.` heads the serial numbers, and `SR` is solar radiation.
    variable = meaning or (None if text.strip() in ("Sr", "Sr.") else variable_named(name))
    if variable is None or variable not in VARIABLES:
        return None
    only_in_brackets = (
        spelling(text[:_LONGEST]) not in meanings and unit != "AQI" and _only_in_brackets(text[:_LONGEST])
    )
    return Quantity(
        variable, unit_named(unit) or USUAL_UNITS.get(spelling(name), ""), only_in_brackets=only_in_brackets
    )


@lru_cache(maxsize=4096)
def _name_and_unit(text: str) -> tuple[str, str]:
    shorter = _split(re.sub(FILLER_WORDS, "", text))
    return shorter if variable_named(shorter[0]) else _split(text)


def _words_and_unit(text: str, variable: str) -> tuple[str, str]:
    """What stands before a name in brackets may end in its unit: `Stickstoffdioxid in ppb (NO2)`."""
    for gap in re.finditer(r"^|[\s_,(\[（]+", text):
        unit = text[gap.end() :].strip(" ()[]（）")
        if spelling(unit_named(unit)) in VARIABLES[variable].conversions:
            return text[: gap.start()], unit
    return text, ""


def _split(text: str) -> tuple[str, str]:
    text = re.sub(r"(?i)\s*[-–]\s*principal$", "", " ".join(text.split()))
    if (bracketed := _BRACKETS.fullmatch(text)) and not (variable_named(text) and spelling(bracketed[2])):
        name, inside = bracketed.groups()
        if (variable := variable_named(inside)) and variable_named(name) in (None, variable):
            words, unit = _words_and_unit(name, variable)
            if not variable_named(name) and re.search(OTHER_MEASURES, words):
                return text, ""
            return inside, "AQI" if names_index(name) else unit
        return name, inside.strip()
    for gap in re.finditer(r"[\s_,/]+(?:in\s+(?=\S))?", text):
        name, rest = text[: gap.start()], text[gap.end() :]
        if (variable := variable_named(name)) and spelling(unit_named(rest)) in VARIABLES[variable].conversions:
            return name, rest
    return text, ""
