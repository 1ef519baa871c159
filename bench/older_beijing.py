"""UCI's "Beijing PM2.5" table (Song Chen, 2010 to 2014) as plain readings, for `bench.skill`.

python -m bench.older_beijing PRSA_data_2010.1.1-2014.12.31.csv hourly.csv

It ends before Beijing's test year and adds three earlier ones to validate on, at one station and for PM2.5 only.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

# The table has no south-west. Its "calm and variable" stands in.
_BEARINGS = {"NE": 40, "SE": 140, "cv": 225, "NW": 320}


def _vapour_pressure(celsius: pd.Series) -> pd.Series:
    """Up to a factor, by the Magnus formula."""
    return np.exp(17.625 * celsius / (243.04 + celsius))


def readings_of(table: pd.DataFrame) -> pd.DataFrame:
    # Wind speed is summed for as long as the direction holds.
    gained = table["Iws"].diff()
    speed = gained.where(table["cbwd"].eq(table["cbwd"].shift()) & (gained > 0), table["Iws"])
    return pd.DataFrame(
        {
            "region": "Beijing",
            "station": "Embassy",
            "time": pd.to_datetime(table[["year", "month", "day", "hour"]]).dt.strftime("%Y-%m-%dT%H:%M:00+08:00"),
            "pm25": table["pm2.5"],
            "temperature": table["TEMP"],
            "humidity": (100 * _vapour_pressure(table["DEWP"]) / _vapour_pressure(table["TEMP"])).clip(0, 100).round(1),
            "pressure": table["PRES"],
            "wind_speed": speed.round(2),
            "wind_direction": table["cbwd"].map(_BEARINGS),
            # It counts hours of rain and snow, not amounts: each is taken as 1 mm.
            "rainfall": ((table["Ir"] > 0) | (table["Is"] > 0)).astype(float),
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", type=Path)
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    readings_of(pd.read_csv(args.table)).to_csv(args.out, index=False)


if __name__ == "__main__":
    main()
