"""What the report has to say of a study's corpus, each fact once."""

from dataclasses import dataclass

import pandas as pd

from voxaudit.corpora.feature_tables import LABEL_WARNING
from voxaudit.corpora.problems import ACROSS_SPEAKERS, ANALYSED, DUPLICATES, WARNED
from voxaudit.report.cells import estimate, in_units
from voxaudit.report.names import counted, people, title
from voxaudit.report.output import number, quoted
from voxaudit.report.results import Results
from voxaudit.shortcuts.conditions import FORMAT
from voxaudit.shortcuts.models import INFORMATIVE, RIVALS
from voxaudit.stats.adjusted import RECORDING
from voxaudit.tables.users import column_name

# A shortcut says nothing new where one of these columns has been reported.
SAME_FACT = {"demographics": {"age", "age_group", "gender"}, "duration": {"seconds"}}
COVERED_BY = {"demographics": {"age", "gender"}, "duration": {"seconds"}}
GIVEN_ONLY = {
    "demographics": "Age and gender together predict",
    "duration": "A recording's length alone predicts",
    "interviewer": "The interviewer's speech alone predicts",
    "non_speech_raw": "The sound of the pauses alone predicts",
    "non_speech_denoised": "The sound of the denoised pauses alone predicts",
}
AVERAGES = {
    "age": "{0} average {2} years and {1} {3}",
    "seconds": "recordings of {0} average {2}\xa0s, and those of {1} {3}\xa0s",
    "level_db": "recordings of {0} average {2}\xa0dB, and those of {1} {3}\xa0dB",
}
# Who has pauses at all is the plainer fact, if the classes' shares differ by this much.
TELLING_SHARE = 0.3


@dataclass(frozen=True)
class Caution:
    text: str
    rivals: bool = False  # something else predicts the label, which goes on the first screen
    adjusted: bool = False  # whether the verdict allows for it


def cautions(results: Results, model: pd.DataFrame) -> list[Caution]:
    """`model` is not used: a fact about the corpus is the same for any model."""
    confounds, adjusted = results.table("confounds"), results.table("adjusted")
    adjusted_for = set(adjusted.get("confound", []))
    adjusted_for |= {"age_group"} if "age" in adjusted_for else set()
    adjusted_for |= {*FORMAT, "non_speech_raw"} if RECORDING in adjusted_for else set()
    counts = results.table("confound_counts")
    effects = pd.Series() if results.lacks("confounds") else _effects(confounds)
    facts, said = [], set[str]()
    # An age group, or an intersection, repeats what its parts have said.
    for name in sorted(effects.index, key=lambda name: "*" in name):
        parts = set(map(column_name, name.split("*")))
        if not parts & said:
            text = f"{title(name)} predicts the label, and its figures are withheld"
            if pd.notna(effects[name]):
                text = _fact(name, counts[counts["attribute"] == name], results.label)
            facts.append(Caution(_sentence(text), True, parts <= adjusted_for))
            said |= parts | ({"age_group"} if name == "age" else set())
    return [
        *facts,
        *(_shortcuts(results, said, adjusted_for) if results.has("shortcuts") else []),
        *about_the_recordings(results),
    ]


def about_the_recordings(results: Results) -> list[Caution]:
    return [
        *recording_cautions(results.table("flow")),
        *(_standing_out(results.table("quality")) if results.has_all_of("quality") else []),
        *(
            Caution(_sentence(_remark(text)), text.startswith(LABEL_WARNING))
            for text in results.remarks
        ),
    ]


def _remark(text: str) -> str:
    return quoted(text.replace("/imbalanced", "/full"))


def _effects(confounds: pd.DataFrame) -> pd.Series:
    """Those that are shown to predict the label, by column."""
    return confounds[confounds["associated"].astype(bool)].set_index("column")["effect"]


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def _fact(name: str, counts: pd.DataFrame, label: str) -> str:
    patients, controls = people(label)
    if counts["group"].isna().all():
        means = counts[["mean_positive", "mean_negative"]].iloc[0]
        if name in AVERAGES:
            return AVERAGES[name].format(patients, controls, *_apart(means, int(name == "seconds")))
        high, low = _apart(means, len(in_units(*means).partition(".")[2]))
        return f"{title(name)} averages {high} in {patients} and {low} in {controls}"
    shares = counts.set_index("group")[["n_positive", "n_negative"]].apply(lambda n: n / n.sum())
    # The level that differs most. Of two that differ alike, it is the one that patients have more.
    excess = (shares["n_positive"] - shares["n_negative"]).sort_values(ascending=False)
    level = excess.abs().round(9).idxmax()
    high, low = shares.loc[level]
    return (
        f"{title(name)} is {level} in {high:.0%} of the recordings of {patients}, and in "
        f"{low:.0%} of those of {controls}"
    )


def _apart(means: pd.Series, digits: int) -> list[str]:
    """With at least so many `digits`, and enough to tell the two apart."""
    shown = [[number(mean, n) for mean in means] for n in range(digits, digits + 5)]
    return next((pair for pair in shown if pair[0] != pair[1]), shown[0])


def _shortcuts(results: Results, said: set[str], adjusted: set[str]) -> list[Caution]:
    table, label = results.table("shortcuts"), results.label
    if table.empty:
        return []
    rows = table[table["verdict"].isin([RIVALS, INFORMATIVE])].set_index("shortcut")
    if "non_speech_raw" in rows.index:
        rows = rows.drop("non_speech_denoised", errors="ignore")
    found = []
    for name, row in rows.iterrows():
        if not said & SAME_FACT.get(str(name), set()):
            text = f"{GIVEN_ONLY[str(name)]} the label, with a UAR of {estimate(row, 'uar')}"
            covered = COVERED_BY.get(str(name), {str(name)}) <= adjusted
            if str(name).startswith("non_speech") and (silence := _silence(row, label)):
                text, covered = silence, False  # who pauses at all is not adjusted for
            found.append(Caution(_sentence(text), True, covered))
    return found


def _silence(row: pd.Series, label: str) -> str | None:
    shares = dict(zip(people(label), row[["positives_having", "negatives_having"]], strict=True))
    fewer, more = sorted(shares, key=shares.__getitem__)
    if not shares[fewer]:
        return f"only the recordings of {more} hold silence"
    if shares[more] - shares[fewer] < TELLING_SHARE:
        return None
    return (
        f"{shares[more]:.0%} of the recordings of {more} hold silence, and {shares[fewer]:.0%} of "
        f"those of {fewer}"
    )


def _standing_out(quality: pd.DataFrame) -> list[Caution]:
    if quality.empty or not (count := quality.query("attribute == 'truth'")["n_stand_out"].sum()):
        return []
    text = (
        f"The quality of {counted(count, 'recording')} stands out. The file conditions.tsv says "
        "which, and why."
    )
    return [Caution(text)]


def recording_cautions(table: pd.DataFrame, of_corpus: str = "") -> list[Caution]:
    """`of_corpus` is such as ` of north`."""
    count = table.groupby("stage")["n"].sum()
    left_out = count["found"] - count[ANALYSED]
    copies, across, warned = (count.get(n, 0) for n in (DUPLICATES, ACROSS_SPEAKERS, WARNED))
    texts = {
        f"The audio of {counted(copies, 'recording')}{of_corpus} equals another one's.": copies,
        f"For {across} of those, the other is under another speaker's ID, which can put the same "
        "audio in training and test.": across,
        f"The analysis leaves out {left_out} of the {count['found']} recordings{of_corpus}. The "
        "cohort flow says why.": left_out,
        f"The analysis keeps {counted(warned, 'recording')}{of_corpus} despite a warning. The "
        "files problems.tsv and decoding_warnings.tsv say which.": warned,
    }
    return [Caution(text) for text, applies in texts.items() if applies]
