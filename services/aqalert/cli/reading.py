"""The options of every command that reads files. Nothing heavy is imported until a file is read."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from aqmodel.errors import AqalertError

if TYPE_CHECKING:
    from aqmodel.history import Dataset

Paths = Annotated[list[Path], typer.Argument(metavar="FILE...", help="Readings: CSV (also .gz or .zip) or xlsx.")]


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"
    YMD = "ymd"
    MIXED = "mixed"


class Stamps(StrEnum):
    START = "start"
    END = "end"


class Times(StrEnum):
    UTC = "utc"
    LOCAL = "local"


@dataclass(frozen=True)
class FileOptions:
    station: Annotated[str | None, typer.Option(help="The station, for files that name none.")] = None
    region: Annotated[str | None, typer.Option(help="The region, for files that name none.")] = None
    timezone: Annotated[str | None, typer.Option(help="The zone of local days, such as Asia/Kolkata.")] = None
    map: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=NAME", help="What a column holds, such as 'Fine dust=pm25'.")
    ] = None
    unit: Annotated[
        list[str] | None, typer.Option(metavar="VARIABLE=UNIT", help="A variable's unit, such as no2=ppb.")
    ] = None
    date_order: Annotated[DateOrder | None, typer.Option(help="How to read a date such as 01/02/2024.")] = None
    stamps: Annotated[Stamps | None, typer.Option(help="Whether a time is the start or the end of its hour.")] = None
    times: Annotated[Times | None, typer.Option(help="Whether times that name no zone are UTC or local.")] = None
    weather: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="Weather forecasts, as CSV.")] = None


def with_file_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the fields of `FileOptions` in place of the command's parameter `options`."""
    shared = inspect.signature(FileOptions).parameters
    own = [each for each in inspect.signature(command).parameters.values() if each.name != "options"]

    @wraps(command)
    def run(**arguments: Any) -> None:
        options = FileOptions(**{name: arguments.pop(name) for name in shared})
        command(**arguments, options=options)

    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own, *shared.values())]
    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def read_files(paths: Sequence[Path], options: FileOptions, days_only: bool = False) -> "Dataset":
    """Read the files, and say on standard error what was read, converted and dropped."""
    from aqalert import files
    from aqalert.settings import load_settings

    dataset, account = files.read(
        paths,
        files.Options(
            station=options.station,
            region=options.region,
            timezone=options.timezone,
            columns=_pairs("--map", options.map),
            units=_pairs("--unit", options.unit),
            date_order=options.date_order,
            stamps=options.stamps,
            times=options.times,
            weather=options.weather or (),
            configured_timezone=load_settings().timezone_of,
            days_only=days_only,
        ),
    )
    typer.echo(account, err=True)
    return dataset


def _pairs(option: str, given: list[str] | None) -> dict[str, str]:
    for each in given or ():
        if "=" not in each:
            raise AqalertError(f"{option} needs two names with = between them, not {each!r}")
    return {left: right.strip() for left, _, right in (each.rpartition("=") for each in given or ())}
