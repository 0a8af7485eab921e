"""The weather at a named place, from Open-Meteo."""

from collections.abc import Mapping
from datetime import date
from typing import Any

import httpx2

from citewell.agent.tools.base import ToolEvidence, ToolResult
from citewell.models.chat.deadline import certificates, within
from citewell.models.chat.protocol import ToolSpec

PLACES_URL = "https://geocoding-api.open-meteo.com/v1/search"
FORECAST_URL = "https://api.open-meteo.com/v1/forecast"
MOST_SECONDS = 15.0
MOST_DAYS = 16

_NOW = {"temperature_2m": "temperature", "precipitation": "precipitation", "wind_speed_10m": "wind"}
_DAILY = {
    "temperature_2m_min": "low",
    "temperature_2m_max": "high",
    "precipitation_sum": "precipitation",
    "precipitation_probability_max": "chance of precipitation",
}
# The World Meteorological Organization's codes.
_SKIES = {
    **{0: "clear sky", 1: "mainly clear", 2: "partly cloudy", 3: "overcast", 45: "fog", 48: "freezing fog"},
    **{51: "light drizzle", 53: "drizzle", 55: "heavy drizzle", 56: "freezing drizzle", 57: "freezing drizzle"},
    **{61: "light rain", 63: "rain", 65: "heavy rain", 66: "freezing rain", 67: "heavy freezing rain"},
    **{71: "light snow", 73: "snow", 75: "heavy snow", 77: "snow grains", 85: "snow showers", 86: "heavy snow showers"},
    **{80: "light rain showers", 81: "rain showers", 82: "violent rain showers"},
    **{95: "thunderstorm", 96: "thunderstorm with hail", 99: "thunderstorm with heavy hail"},
}


class Weather:
    outside = True
    spec = ToolSpec(
        "weather",
        "Get the weather now, and the forecast, for a town or city.",
        {
            "type": "object",
            "properties": {
                "place": {"type": "string", "description": "Such as Porto, or Porto, Portugal"},
                "days": {"type": "integer", "description": f"Days of forecast from today, 1 to {MOST_DAYS}"},
                "unit": {"type": "string", "enum": ["celsius", "fahrenheit"]},
            },
            "required": ["place"],
        },
    )

    def __init__(self, places_url: str = PLACES_URL, forecast_url: str = FORECAST_URL) -> None:
        self._places_url = places_url
        self._forecast_url = forecast_url

    def run(self, arguments: Mapping[str, Any], *, seconds: float) -> ToolResult:
        seconds = min(seconds, MOST_SECONDS)
        with httpx2.Client(timeout=seconds, verify=certificates()) as client:
            try:
                return within(seconds, lambda: self._report(client, arguments))
            except (OSError, httpx2.HTTPError) as error:
                return ToolResult(note=f"Open-Meteo gave no forecast: {str(error) or 'it is too slow.'}", is_error=True)
            except (LookupError, TypeError, ValueError):
                return ToolResult(note="Open-Meteo's reply could not be read.", is_error=True)

    def _report(self, client: httpx2.Client, arguments: Mapping[str, Any]) -> ToolResult:
        places = _get(client, self._places_url, name=arguments["place"].strip(), count=3).get("results")
        if not places:
            return ToolResult(note="There is no such place. Give the town alone, or as town, country.")
        forecast = _get(
            client,
            self._forecast_url,
            latitude=places[0]["latitude"],
            longitude=places[0]["longitude"],
            current=",".join(["weather_code", *_NOW]),
            daily=",".join(["weather_code", *_DAILY]),
            forecast_days=max(1, min(arguments.get("days", 3), MOST_DAYS)),
            temperature_unit=arguments.get("unit", "celsius"),
            timezone="auto",
        )
        name = _full_name(places[0])
        text = "\n".join(_lines(name, forecast))
        evidence = ToolEvidence(
            kind="tool", text=text, source="Open-Meteo", title=f"Weather in {name}", url="https://open-meteo.com/"
        )
        others = "; ".join(_full_name(place) for place in places[1:] if place["name"] == places[0]["name"])
        return ToolResult(evidence=(evidence,), note=f"Other places have this name: {others}." if others else "")


def _get(client: httpx2.Client, url: str, **query: str | float) -> Any:
    response = client.get(url, params=query)
    if not response.is_success:
        reason = response.json().get("reason", "") if response.text.startswith("{") else ""
        raise ConnectionError(f"status {response.status_code}. {reason}".strip())
    return response.json()


def _full_name(place: Mapping[str, Any]) -> str:
    return ", ".join(dict.fromkeys(place[part] for part in ("name", "admin1", "country") if place.get(part)))


def _lines(name: str, forecast: Mapping[str, Any]) -> list[str]:
    now, daily = forecast["current"], forecast["daily"]
    when = now["time"].replace("T", " at ")
    lines = [f"The weather in {name} now ({when} local time): {_conditions(now, forecast['current_units'], _NOW)}."]
    for number, day in enumerate(daily["time"]):
        values = {variable: column[number] for variable, column in daily.items()}
        label = ("today, ", "tomorrow, ", "")[min(number, 2)] + f"{date.fromisoformat(day):%A} {day}"
        lines.append(f"Forecast for {label}: {_conditions(values, forecast['daily_units'], _DAILY)}.")
    return lines


def _conditions(values: Mapping[str, Any], units: Mapping[str, str], labels: Mapping[str, str]) -> str:
    known = [variable for variable in labels if values.get(variable) is not None]
    figures = [f"{labels[variable]} {values[variable]} {units[variable]}".replace(" %", "%") for variable in known]
    return ", ".join(filter(None, [_SKIES.get(values.get("weather_code", -1)), *figures])) or "not known"
