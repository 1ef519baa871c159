"""The default texts in English and Hindi: where, when, how bad and what to do. They are plain text, never markup."""

import datetime as dt
from collections.abc import Iterable, Sequence
from typing import Literal

from aqmodel.aqi import category, india_sub_index
from aqmodel.events import Exceedance
from aqmodel.variables import label, unit_of

Language = Literal["en", "hi"]

_TITLES = {
    "onset": ("Air warning", "वायु चेतावनी"),
    "escalated": ("Air worsening", "हवा और खराब"),
    "continuing": ("Air warning", "वायु चेतावनी"),
    "digest": ("Air outlook", "वायु पूर्वानुमान"),
    "eased": ("Air improving", "हवा में कुछ सुधार"),
    "cleared": ("All-clear", "चेतावनी समाप्त"),
    "none": ("No warning", "कोई चेतावनी नहीं"),
    "unknown": ("No forecast", "पूर्वानुमान नहीं"),
    "no_data": ("No forecast", "पूर्वानुमान नहीं"),
    "limit_removed": ("Limits changed", "सीमाएं बदलीं"),
    "cancelled": ("Cancelled", "संदेश रद्द"),
    "test": ("Trial message", "परीक्षण संदेश"),
}
_NO_ALL_CLEAR = ("This is not an all-clear. Keep taking care.", "इसका मतलब साफ हवा नहीं है। सावधानी जारी रखें।")
_NOTHING_TO_DO = ("No action is needed.", "कुछ करने की जरूरत नहीं है।")
# What has happened, and what to do, for the changes that carry no forecast.
_NOTICES = {
    "cleared": (
        ("air pollution is forecast below the warning level", "वायु प्रदूषण चेतावनी स्तर से नीचे रहने का अनुमान"),
        ("Most people can resume usual activity.", "अधिकतर लोग सामान्य गतिविधियां कर सकते हैं।"),
    ),
    "none": (("no limit is forecast to be exceeded", "किसी सीमा के पार होने का अनुमान नहीं"), _NOTHING_TO_DO),
    "unknown": (("air-quality data is missing", "वायु गुणवत्ता के आंकड़े नहीं मिल रहे"), _NO_ALL_CLEAR),
    # It names no cause: a forecast also runs out when its alert is cancelled or its standard removed.
    "no_data": (
        ("we cannot update our last air warning", "पिछली वायु चेतावनी पर नई जानकारी उपलब्ध नहीं है"),
        _NO_ALL_CLEAR,
    ),
    "limit_removed": (
        ("a limit behind our last air warning was changed or removed", "पिछली वायु चेतावनी की एक सीमा बदली या हटाई गई है"),
        _NO_ALL_CLEAR,
    ),
    "cancelled": (
        ("our air-quality message was sent in error", "वायु गुणवत्ता का संदेश गलती से भेजा गया था"),
        ("Please disregard it.", "कृपया उसे अनदेखा करें।"),
    ),
    "test": (("air-quality warnings will reach you here", "वायु चेतावनियां आपको यहां मिलेंगी"), _NOTHING_TO_DO),
}
_SENSITIVE = ("If you are sensitive, limit outdoor exertion.", "संवेदनशील लोग बाहर मेहनत कम करें।")
_ADVICE = {
    "Good": _SENSITIVE,
    "Satisfactory": _SENSITIVE,
    "Moderate": ("Heart or lung patients: limit outdoor exertion.", "हृदय या फेफड़ों के रोगी बाहर मेहनत कम करें।"),
    "Poor": ("Limit outdoor exertion, above all if unwell.", "बाहर मेहनत कम करें, खासकर बच्चे, बुजुर्ग और रोगी।"),
    "Very poor": ("Avoid outdoor exertion. Wear an N95 outside.", "बाहर मेहनत से बचें। बाहर N95 मास्क पहनें।"),
    "Severe": ("Stay indoors if you can. Wear an N95 outside.", "हो सके तो घर में रहें। बाहर N95 मास्क पहनें।"),
}
# A mask filters particles only.
_GAS_ADVICE = ("Avoid outdoor exertion. Stay indoors if you can.", "बाहर मेहनत से बचें। हो सके तो घर में रहें।")
_HINDI_CATEGORIES = dict(zip(_ADVICE, ("अच्छी", "संतोषजनक", "मध्यम", "खराब", "बहुत खराब", "गंभीर"), strict=True))
_MONTHS = (
    ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"),
    ("जनवरी", "फरवरी", "मार्च", "अप्रैल", "मई", "जून", "जुलाई", "अगस्त", "सितंबर", "अक्टूबर", "नवंबर", "दिसंबर"),
)


def _in(language: Language, english: str, hindi: str) -> str:
    return hindi if language == "hi" else english


def _index(above: Exceedance) -> float:
    """On India's AQI scale. A yes comes from a probability, so the forecast itself can be under the limit."""
    if above.variable == "aqi":
        return max(above.forecast, above.threshold + 1)
    return float(india_sub_index(above.variable, max(above.forecast, above.threshold * 1.01)))


def _worst(above: Sequence[Exceedance]) -> Exceedance:
    return max(above, key=lambda each: (_index(each), each.probability))


def title(change: str, language: Language = "en") -> str:
    """`change` is an alert's change, `digest` or `test`."""
    return _in(language, *_TITLES[change])


def simulated_label(language: Language = "en") -> str:
    return _in(language, "SIMULATED", "SIMULATED (काल्पनिक)")


def category_name(name: str, language: Language = "en") -> str:
    """A category of India's AQI, as `aqmodel.aqi.category` names it."""
    return _in(language, name, _HINDI_CATEGORIES[name])


def when(dates: Iterable[dt.date], language: Language = "en") -> str:
    """`3-5 Nov`. Never "today" or "tomorrow", because a message can wait past midnight."""
    days = sorted(set(dates))
    if not days:
        return ""
    joint = "-" if (days[-1] - days[0]).days == len(days) - 1 else ", "
    shown = sorted({days[0], days[-1]}) if joint == "-" else days
    months = _MONTHS[language == "hi"]
    if days[0].month == days[-1].month:
        return f"{joint.join(str(day.day) for day in shown)} {months[days[0].month - 1]}"
    return joint.join(f"{day.day} {months[day.month - 1]}" for day in shown)


def severity(above: Sequence[Exceedance], language: Language = "en") -> str:
    """The worst of the exceedances in words: `very poor`. Other standards than an AQI have no such words."""
    worst = _worst(above)
    if worst.variable == "aqi":
        return category_name(category(_index(worst)), language).lower()
    return _in(language, "above the limit", "सीमा से अधिक")


def amount(above: Sequence[Exceedance], language: Language = "en") -> str:
    """The worst of the exceedances in figures: `AQI about 342`, `PM2.5 may pass 60 ug/m3`."""
    worst = _worst(above)
    name = label(worst.variable).replace(" (8 h)", "")
    unit = f" {unit_of(worst.variable)}".replace("µ", "u").replace("³", "3").rstrip()
    forecast = round(worst.forecast, 1 if worst.forecast < 10 else 0)
    if forecast > worst.threshold:
        return f"{name} {_in(language, 'about', 'लगभग')} {forecast:g}{unit}"
    limit = f"{worst.threshold:g}{unit}"
    return _in(language, f"{name} may pass {limit}", f"{name} {limit} पार संभव")


def headline(
    change: str, place: str, above: Sequence[Exceedance], language: Language = "en", dates: Iterable[dt.date] = ()
) -> str:
    """`Air warning, Delhi, 3-5 Nov: very poor (AQI about 342) on 4 Nov.`

    `above` holds the exceedances of every day. `dates` are the days meant by a change that has none.
    """
    if change in _NOTICES or not above:
        what = _in(language, *_NOTICES.get(change, _NOTICES["none"])[0])
    else:
        dates = {each.target_date for each in above}
        what = f"{severity(above, language)} ({amount(above, language)})"
        if len(dates) > 1:
            peak = when([_worst(above).target_date], language)
            what = _in(language, f"{what} on {peak}", f"{peak} को {what}")
    start = ", ".join(filter(None, (title(change, language), place, when(dates, language))))
    return f"{start}: {what}{_in(language, '.', '।')}"


def advice(change: str, above: Sequence[Exceedance], language: Language = "en") -> str:
    """What to do about the worst of the exceedances, or about a change that has none."""
    if change in _NOTICES or not above:
        return _in(language, *_NOTICES.get(change, _NOTICES["none"])[1])
    worst = _worst(above)
    if worst.variable not in ("aqi", "pm25", "pm10") and _index(worst) > 300:
        return _in(language, *_GAS_ADVICE)
    return category_advice(category(_index(worst)), language)


def category_advice(name: str, language: Language = "en") -> str:
    return _in(language, *_ADVICE[name])
