"""The people behind a corpus's tables, and which groups of them may be shown."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from voxaudit.audit.hold_out import LEFT_OUT
from voxaudit.publish.ledger import Ledger
from voxaudit.stats.severity import severity_levels

CLASSES = (1, 0)
# Groups that come from no column, under names that no column of a user's is likely to have.
SITE, OWN_SITE, SEVERITY = "<site left out>", "<site>", "<severity>"


def classes_of(metric: object) -> tuple[int, ...]:
    """The classes that a metric, or its gap, is computed from."""
    return {"sensitivity": (1,), "specificity": (0,)}.get(str(metric).removesuffix("_gap"), CLASSES)


def has_value(values: pd.Series, value: object) -> np.ndarray:
    """`value` is as a table spells it."""
    return (values.notna() & (values.astype(str) == str(value))).to_numpy()


class People:
    """Each question that it answers with yes counts as published, and so limits the later ones.

    A set of people is a mask over `everyone`, which has a row for each labelled recording.
    """

    def __init__(
        self,
        everyone: pd.DataFrame,
        tested: Iterable[str],
        groups: pd.DataFrame,
        known: pd.DataFrame,
        min_speakers: int,
    ) -> None:
        """`known` marks who has a value in each column whose number of such people is published."""
        self.everyone, self.min_speakers, self._listed_groups = everyone, min_speakers, groups
        self.groups, self.tested = groups.reindex(everyone.index), self.among(tested)
        self._rates = self._ledger()
        self._means: dict[str, Ledger] = defaultdict(self._ledger)
        self._shown: dict[tuple[str, str, int], bool] = {}
        # A reader can subtract from everyone, and also from those who have such a value.
        self._counts = [(np.ones(len(everyone), dtype=bool), self._ledger())]
        for mask in np.unique(known.to_numpy(dtype=bool).T, axis=0):
            if not mask.all() and (ledger := self._ledger()).admit(*self.classes(mask)):
                self._counts.append((mask, ledger))
        self.is_testable = self.may_rate(*self.classes(self.tested))
        self.few_attacked = False  # the rule for `privacy` finds out

    def among(self, recordings: Iterable[str]) -> np.ndarray:
        return self.everyone.index.isin(list(recordings))

    def of_class(self, truth: int) -> np.ndarray:
        return (self.everyone["truth"] == truth).to_numpy()

    def classes(self, inside: np.ndarray | bool = True) -> list[np.ndarray]:
        return [inside & self.of_class(truth) for truth in CLASSES]

    def group(self, attribute: str, name: object) -> np.ndarray:
        return has_value(self.groups[attribute], name)

    def largest_first(self, attribute: str) -> list[str]:
        return [*map(str, self.groups[attribute].value_counts().index)]

    def enough(self, inside: np.ndarray) -> bool:
        return not 0 < self.everyone["speaker"][inside].nunique() < self.min_speakers

    def where(self, values: pd.Series, value: object) -> np.ndarray:
        return has_value(values.reindex(self.everyone.index), value)

    def is_common(self, values: pd.Series, value: object) -> bool:
        """That a rare group exists at all can point to a person, even one who has no label."""
        speakers = self.everyone["speaker"][self.where(values, value)].nunique()
        return speakers >= self.min_speakers or not has_value(values, value).any()

    def may_name(self, attribute: str, name: object) -> bool:
        return self.is_common(self._listed_groups[attribute], name)

    def may_count(self, *sets: np.ndarray) -> bool:
        each = [(ledger, [own & mask for own in sets]) for mask, ledger in self._counts]
        allowed = all(ledger.allows(*own) for ledger, own in each)
        return allowed and all(ledger.admit(*own) for ledger, own in each)

    def may_average(self, measure: str, *sets: np.ndarray) -> bool:
        return self._means[measure].admit(*sets)

    def may_rate(self, *sets: np.ndarray) -> bool:
        """A model's rate over speakers, which comes with their number."""
        sums = [*map(self._rates.by_speaker, sets)]
        return self._rates.allows(*sums) and self.may_count(*sets) and self._rates.admit(*sums)

    def shows(self, attribute: str, names: Iterable[object], metric: object = None) -> bool:
        """Whether these groups' metric may be given. A missing name is no group."""
        keys = [(str(name), t) for name in names if pd.notna(name) for t in classes_of(metric)]
        return all(self._shown.get((attribute, *key), False) for key in keys)

    def decide_groups(self, attributes: Iterable[str]) -> None:
        """The largest go first, so a small group costs its next smallest and not the others."""
        for attribute in attributes:
            names = [
                name for name in self.largest_first(attribute) if self.may_name(attribute, name)
            ]
            for truth in CLASSES:
                own = self.tested & self.of_class(truth)
                sets = {name: own & self.group(attribute, name) for name in names}
                for name, inside in sorted(sets.items(), key=lambda item: -item[1].sum()):
                    self._shown[attribute, name, truth] = self.may_rate(inside)

    def _ledger(self) -> Ledger:
        return Ledger(self.everyone["speaker"], self.min_speakers)


def people_of(
    labelled: pd.DataFrame,
    attributes: pd.DataFrame,
    suspects: pd.DataFrame,
    confound_values: pd.DataFrame,
    headline: pd.DataFrame,
    severities: pd.Series | None,
    site_values: pd.Series | None,
    min_speakers: int,
) -> People:
    """The totals come first, and then the groups whose rates the report's answers rest on."""
    rated = dict(attributes.items())
    once = headline.drop_duplicates("recording").set_index("recording")
    if LEFT_OUT in headline:
        rated[SITE] = once[LEFT_OUT]
    if site_values is not None:
        rated[OWN_SITE] = site_values
    if severities is not None:
        levels = severity_levels(headline, severities.reindex(headline["recording"]))
        each = pd.Series(levels, headline["recording"])
        rated[SEVERITY] = each[~each.index.duplicated()].where(once["truth"] == 1)
    complete = confound_values.reindex(labelled.index).notna().all(axis=1)
    known = pd.concat([suspects.reindex(labelled.index).notna(), complete], axis=1)
    people = People(labelled, once.index, pd.DataFrame(rated), known, min_speakers)
    if people.is_testable:
        people.may_count(*people.classes())
        people.decide_groups(rated)
    return people


def share_people(corpus: Mapping[str, Any], others: Iterable[Mapping[str, Any]]) -> bool:
    """For corpora as they were read. An ID is not enough, since many number their people alike."""

    def signs(each: Mapping[str, Any]) -> set[object]:
        people = zip(*(each["recordings"][n] for n in ("speaker", "gender", "age")), strict=True)
        return {*people, *(audio["digest"] for audio in each["audio"].values())}

    return any(signs(corpus) & signs(other) for other in others)
