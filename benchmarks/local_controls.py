"""How near to the promised specificity 40 local controls bring a model, on the site's others.

    python benchmarks/local_controls.py RESULTS/audit/external/*/headline.tsv ...

It takes the predictions of runs whose `specificity` is 0.9, such as those of `make evidence`.
"""

import sys

import pandas as pd

from voxaudit import read_table
from voxaudit.stats.adaptation import CONTROLS, recovery_table

AIM, PEOPLE = 0.9, 40


def measure(path: str) -> dict[str, object]:
    table = recovery_table(read_table(path), AIM)
    rates = table[table["local"] == CONTROLS].set_index(["metric", "people"])
    after = rates.loc[("specificity", PEOPLE)]
    return {
        "predictions": path,
        "before": rates.at[("specificity", 0), "value"],
        "after": after["value"],
        "low": after["low"],
        "high": after["high"],
        "sensitivity before": rates.at[("sensitivity", 0), "value"],
        "sensitivity after": rates.at[("sensitivity", PEOPLE), "value"],
    }


if __name__ == "__main__":
    found = pd.DataFrame(map(measure, sys.argv[1:]))
    print(found.to_string(index=False, float_format="{:.3f}".format))
    for stage in ("before", "after"):
        near = (found[stage] - AIM).abs() <= 0.05
        print(
            f"{stage}: mean {found[stage].mean():.3f}; {near.sum()} of {len(near)} within 5 points"
        )
