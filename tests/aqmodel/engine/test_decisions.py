import pytest

from aqmodel.events import Alert, Forecast
from tests.aqmodel.engine.timeline import Timeline, answer, changes, only


@pytest.mark.parametrize(
    ("bad_day", "rest"),
    [
        ({"pm25": 300, "pm10": 340}, {"pm10": 240}),
        ({"pm25": 60, "pm10": 600}, {"pm25": 60}),
        ({"pm25": 60, "no2": 300}, {"pm25": 60}),
    ],
)
def test_the_aqi_is_not_cleared_by_the_loss_of_its_leading_pollutant(bad_day, rest):
    timeline = Timeline(["india-aqi"])
    timeline.close(1, A=bad_day)
    alert = timeline.alert(2, A=rest)
    assert (alert.exceeds, alert.change, changes(alert)) == ("unknown", "unknown", {"A": "unknown"})
    assert timeline.alert(3, A=dict.fromkeys(bad_day, 20)).change == "cleared"


def test_an_aqi_warning_whose_leading_pollutant_stays_away_ends_without_an_all_clear():
    timeline = Timeline(["india-aqi"])
    timeline.close(1, A={"pm25": 200, "pm10": 80})
    told = [timeline.alert(day, A={"pm10": 80 + day}) for day in range(2, 9)]
    assert [alert.change for alert in told] == ["unknown"] * 6 + ["no_data"]
    assert (told[-1].unanswered, changes(told[-1])) == (["aqi"], {"A": "no_data"})


def test_an_aqi_warning_that_another_pollutant_keeps_up_is_neither_eased_nor_cleared_by_the_loss():
    timeline = Timeline(["india-aqi"])
    timeline.close(1, A={"pm25": 300, "pm10": 280})
    told = [timeline.alert(day, A={"pm10": 280 + day}).change for day in range(2, 20)]
    assert set(told) == {"continuing"}
    assert timeline.alert(20, A={"pm10": 50}).change == "no_data"


def test_a_month_after_a_pollutant_has_stopped_the_others_can_clear_a_new_warning():
    timeline = Timeline(["india-aqi"])
    timeline.close(1, A={"pm25": 300, "pm10": 80})
    for day in range(2, 30):
        timeline.close(day, A={"pm10": 80 + day})
    assert [timeline.alert(day, A={"pm10": pm10}).change for day, pm10 in ((30, 300), (31, 50))] == ["onset", "cleared"]


def test_the_loss_of_a_pollutant_that_was_low_holds_back_no_all_clear():
    timeline = Timeline(["india-aqi"])
    timeline.close(1, A={"pm25": 300, "no2": 40})
    assert timeline.alert(2, A=30).change == "cleared"


def test_a_high_daily_mean_warns_when_the_eight_hour_value_has_stopped():
    timeline = Timeline()
    timeline.close(1, A={"o3": 40, "o3_8h": 60})
    assert answer(timeline.forecast(2, A={"o3": 45}), "o3_8h", "A") == "unknown"
    events = timeline.close(3, A={"o3": 180})
    assert answer(only(Forecast, events), "o3_8h", "A") == "yes"
    [above] = only(Alert, events).days[0].above
    assert (above.variable, above.forecast, above.probability > 0.9) == ("o3_8h", 180, True)


def test_a_sensor_that_dies_to_zero_gives_no_all_clear():
    timeline = Timeline()
    timeline.close(1, A=300)
    assert timeline.alert(2, A=0).change == "unknown"
