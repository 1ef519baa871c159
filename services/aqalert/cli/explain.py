"""`aqalert api` and `aqalert explain`."""

import datetime as dt
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def api() -> None:
    """Serve the status page, the JSON API and the CAP feed."""
    from aqalert.api.server import serve_api
    from aqalert.connections import connect_redis
    from aqalert.health import run_until_signal
    from aqalert.settings import load_settings

    settings = load_settings()
    client = connect_redis(settings, impatient=True)
    run_until_signal(lambda stop: serve_api(settings, client, stop))


@app.command()
def explain(
    subject: Annotated[str, typer.Argument(metavar="ALERT_ID|PLACE", help="An alert's id, a station or a region.")],
    date: Annotated[
        dt.datetime | None, typer.Argument(formats=["%Y-%m-%d"], metavar="[DATE]", help="With a place, the day.")
    ] = None,
    region: Annotated[str | None, typer.Option(help="The station's region. Default: look it up in Redis.")] = None,
    station: Annotated[str | None, typer.Option(help="With an alert, this station rather than the region.")] = None,
    standard: Annotated[str | None, typer.Option(help="With a place, only this standard.")] = None,
) -> None:
    """Answer "why were we warned?" and "why not?"."""
    from aqalert.explain.question import about_alert, about_place
    from aqalert.explain.report import print_trail
    from aqalert.explain.trail import trail_of
    from aqalert.settings import load_settings

    settings = load_settings()
    if date is None:
        question = about_alert(subject, station)
    else:
        question = about_place(settings, subject, region, date.date(), standard)
    print_trail(trail_of(settings, question))
