import numpy as np
import pandas as pd

from voxaudit.report.figures.options import draw_encoders


def test_a_gap_with_nobody_on_one_side_gets_no_panel():
    table = pd.DataFrame(
        {
            "aspect": ["accuracy", "gap", "gap"],
            "metric": ["uar", "sensitivity", "specificity"],
            "attribute": [None, "site", "site"],
            "group_a": [None, "a", "a"],
            "group_b": [None, "b", "b"],
            "value": [0.8, 0.1, np.nan],
            "chance": [0.5, 0, 0],
        }
    ).assign(feature="mfcc", layer="all", low=lambda t: t.value - 0.1, high=lambda t: t.value + 0.1)
    panels = [panel for panel in draw_encoders(table).axes if panel.get_visible()]
    titles = [" ".join(panel.get_title().split()) for panel in panels]
    assert titles == ["UAR", "Gap in sensitivity by site, a − b"]
