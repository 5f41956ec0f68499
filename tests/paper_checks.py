"""Reading a paper as its reviewer would: each number against its table, and with no code of ours.

In a claim, `{column}` is a number and `{column%}` the same in percent, `<column>` names the row,
`[a b c]` is a value with its interval, and `…` is any text.
"""

import os
import re
import shutil
import subprocess

import docx
import pandas as pd
import pytest

NUMBER = r"[−+]?\d+(?:\.\d+)?"
# How the text names a cell, where it does not spell it.
SPELLED = {
    **{"ccc": "concordance", "r": "correlation", "spearman": "Spearman's ρ"},
    **{"ppv": "positive predictive value", "npv": "negative predictive value"},
    **{"positives": "patients", "negatives": "controls"},
    **{"hnr": "harmonics-to-noise ratio", "cpps": "cepstral peak prominence"},
    **{"pitch_sd": "pitch variation", "f1": "first formant", "f2": "second formant"},
    **{"pauses": "time spent in pauses", "duration": "the recording's length"},
    **{"non_speech_raw": "the pauses, before denoising", "interviewer": "the interviewer"},
    **{"non_speech_denoised": "the pauses, after denoising", "level": "a level 20 dB lower"},
    **{"telephone": "a telephone line", "codec": "a lossy codec"},
}
RATE, SIZE = "[value% low% high%]", "[value low high]"
IS_RATE = "metric in ['sensitivity', 'specificity', 'uar', 'ppv', 'npv']"
AUDITED = "attack == '{}' and used"


def each_metric(table, query, start):
    return [
        (table, f"{query} and {IS_RATE}", f"{start} <metric> of {RATE}"),
        (table, f"{query} and not {IS_RATE}", f"{start} <metric> of {SIZE}"),
    ]


def shifts(table, claim):
    """A change is in points for a rate, and else in the score's unit."""
    in_points = re.sub(r"\[(\w+) low high\]", r"[\1% low% high%]", claim)
    sizes = "metric in ['rmse', 'mae', 'bias']"
    return [(table, f"not {sizes}", in_points), (table, sizes, claim)]


# fmt: off
CLAIMS = [
    ("flow", "stage == 'found'", "Of {n} recordings"),
    ("flow", "stage == 'found'", ", {lost} w…left out"),
    ("flow", "stage == 'analysed'", "We analysed {n} recordings"),
    ("flow", "stage == 'speakers'", "We analysed…of {n} speakers"),
    ("participants", "kind == 'speakers'", "There were… {n} <among>"),
    ("participants", "attribute == 'age'", "The mean age… {mean} (SD {sd}) in <among>"),
    ("participants", "kind == 'score'", "The mean score… {mean} (SD {sd}) in <among>"),
    ("participants", "attribute == 'age' and among == 'everyone'", "years was {mean} (SD {sd}"),
    ("participants", "kind == 'score' and among == 'everyone'", "score was {mean} (SD {sd}"),
    ("overall", "headline and metric in ['auc', 'rmse']", "In {n} speakers, the"),
    *each_metric("overall", "headline", "In…speakers, the…"),
    *each_metric("overall", "headline", "At its own threshold…"),
    ("clinical", "threshold == 'own'", "At a prevalence of {prevalence%}%"),
    *each_metric("clinical", "threshold == 'own'", "At a prevalence…"),
    ("clinical", "threshold != 'own'", "With the threshold set for {aimed_specificity%}%"),
    *each_metric("clinical", "threshold != 'own'", "With the threshold set…"),
    ("reliability", "band == 'all'",
     "risk was {predicted%}% and the observed share [observed% low% high%], with…of {brier}"),
    ("retest", "among == 'everyone'", "In the {n} speakers who repeated…was [icc low high]"),
    ("baselines", "metric == 'rmse' and baseline == 'the mean'",
     "Guessing the mean gave an RMSE of {value},…gain of [gain gain_low gain_high]"),
    ("baselines", "metric == 'rmse'",
     "A regression on <baseline> gave an RMSE of {value},…gain of [gain gain_low gain_high]"),
    ("choices", "picked", "as it had in {folds} of {all_folds} folds"),
    ("scores", "headline and metric == 'f1_macro' and used", f"a macro F1 of {RATE}"),
    ("comparisons", "headline", "differed from that of…by [difference% low% high%]"),
    ("tasks", "n > 0", f"From the task “<task>” alone…was {SIZE}"),
    ("tasks", "n > 0", "From the task “<task>” alone…tasks by [adds adds_low adds_high]"),
    ("change", "metric == 'between'", f"Between people, the correlation was {SIZE}"),
    ("change", "metric == 'within'", f"Within a person, it was {SIZE} in {{n}} speakers"),
    ("change", "metric == 'smallest_change'", f"The smallest detectable change was {SIZE}"),
    ("adjusted", "confound == 'all'", "Adjusted for…was [adjusted low high] in {n} speakers"),
    ("adjusted", "confound == 'all'", "Unadjusted, it was {raw} in…[fall fall_low fall_high]"),
    ("adjusted", "confound == 'all'", "The verdict was “<verdict>”:"),
    ("delivery", "low == low", "pausing too, the…was [adjusted low high]"),
    ("patients", "among == 'patients'", "Among the patients…was [adjusted low high],…“<verdict>”"),
    ("added", "n > 0", "on <beside> alone had an AUC of {alone},…added [gain gain_low gain_high]"),
    ("matched", "dataset_config == 'matched' and metric == 'auc'", f"On {{n}} matched…was {SIZE}"),
    ("shortcuts", "n > 0", "given only <shortcut>, with a UAR of [uar% low% high%]"),
    ("sites", "raw == raw", "By site… {raw} at <site>"),
    ("sites", "raw == raw", "The sites…(p = {p_differ})"),
    ("sites", "p_differ < 0.001", "The sites…(p < 0.001)"),
    ("hears", "follows", "followed {followed} of {rows} clinical"),
    ("hears", "follows and group == measure", "correlated…with <measure>, at [r low high]"),
    ("hears", "follows", "accounted for [all_share% all_share_low% all_share_high%]"),
    *[(table, query, f"On {place}, the clinical baseline's…was {{baseline}} and the model's "
       "{model}, a difference of [difference low high]") for table, query, place in (
        ("clinical_baseline", "left_out != left_out", "this corpus"),
        ("clinical_baseline", "left_out == left_out", "the site <left_out>"),
        ("external_clinical_baseline", "n > 0", "<corpus>"))],
    ("gaps", "headline", "Of {rows} comparisons"),
    ("gaps", "headline", ", {found} found a gap"),
    ("gaps", "headline", "In {few}, a group was too small"),
    ("gaps", "headline", "a gap of up to {hidden%} points"),
    ("gaps", "headline", "a gap of up to {hidden} could"),
    *[(table, f"headline and {query}{p}", claim + test) for p, test in (
        ("", ", with a corrected p = {p_holm}"), (" and p_holm < 0.001", "…p < 0.001"))
      for table, query, claim in shifts("gaps", "By <attribute>, the gap in <metric> for "
                                        "“<group_a>” less “<group_b>” was [gap low high]")],
    *[(table, "quantity == 'uar'",
       "For <attribute>, mitigation by <method> …the UAR by [change% low% high%]")
      for table in ("headline_mitigation", "mitigation")],
    *each_metric("hold_out", "n > 0", "At the site <left_out>, it had…"),
    ("external", "metric in ['auc', 'r']", "On <corpus>, in {n} speakers"),
    *each_metric("external", "n > 0", "On <corpus>, in…"),
    *[(table, f"local == 'controls'{query}", f"At <{site}>, setting the threshold for {claim}")
      for table, site in (("hold_out_recovery", "left_out"), ("external_recovery", "corpus"))
      for query, claim in (
        ("", "{aimed_specificity%}% specificity on {people} local…its <metric> from…to {value%}%"),
        (" and people == 0", "…its <metric> from {value%}%"))],
    *shifts("perturbations", "The <metric> changed by… [change low high] with <perturbation>"),
    *shifts("augmentation", "changed the <metric> by… [change low high] with <perturbation>"),
    *shifts("augmentation", "changed the <metric> by… [change low high] on <corpus>"),
    ("privacy", AUDITED.format("linear_probe"),
     f"one of {{speakers}} speakers in {RATE} of trials, where…give {{gender_alone%}}%"),
    ("privacy", AUDITED.format("linear_probe"), "a change of [change% change_low% change_high%]"),
    ("privacy", AUDITED.format("verification"), f"one speaker, the error was {RATE}"),
    ("privacy", AUDITED.format("gender"), f"Gender was inferred with a UAR of {RATE}"),
]
# fmt: on
# What has digits, and is no result.
NO_RESULT = r"95% CI|(Table|Figure) \d+|F1|β = \d+|noise at \S+ dB|level 20 dB|layer \d+|wav2vec2"


def sections(file):
    """Each main heading's paragraphs."""
    found, own = {}, []
    for paragraph in docx.Document(file).paragraphs:
        if paragraph.style.name == "Heading 1":
            own = found[paragraph.text] = []
        elif paragraph.style.name != "Heading 2":
            own.append(paragraph.text)
    return found


def read(folder, name):
    """A table, with the counts and the columns that the claims go by."""
    if not (path := folder / f"{name}.tsv").exists():
        return None
    if (t := pd.read_csv(path, sep="\t")).columns[0] == "skipped":
        return None
    t = t.assign(headline=t.get("headline", True), rows=len(t))
    for names in (("adjusted", "adjusted_auc", "adjusted_r"), ("raw", "auc", "r")):
        t[names[0]] = t.get(names[1], t.get(names[2]))
    if name == "flow":
        t["lost"] = t.set_index("stage")["n"].pipe(lambda n: n["found"] - n["analysed"])
    elif name == "choices":
        t["all_folds"] = t["folds"].sum()
    elif name == "sites" and "metric" in t:
        t["raw"] = t["value"].where(t["metric"] == "r")
    elif name == "hears":
        t["followed"], t[t.filter(like="all_").columns] = (
            t["follows"].sum(),
            t.filter(like="all_").clip(0, 1),
        )
    elif name == "augmentation":
        t["corpus"] = (
            t["corpus"]
            .astype(object)
            .where(t["corpus"].notna() | t["perturbation"].notna(), "the audio as it is")
        )
    elif name == "gaps":
        own = t[t["headline"]]
        words = own["verdict"].value_counts()
        hidden = own["detectable_holm"][own["verdict"] == "no gap detected"].max()
        counts = {"found": words.get("gap found"), "few": words.get("too few to tell")}
        t = t.assign(rows=len(own), hidden=hidden, **counts)
    elif name in ("privacy", "scores"):
        t["used"] = of_the_model(folder, t, name)
    return t


def of_the_model(folder, table, name):
    if "feature" in table:
        if read(folder, "choices") is None:  # a supplied model has no features to attack
            return False
        model, keys = read(folder, "choices").query("picked").iloc[0], ["feature", "layer"]
    elif name == "scores":
        model, keys = read(folder, "overall").query("headline").iloc[0], ["model", "setting"]
    else:  # NUSD, which is named by its β
        return table["setting"].astype(str).str.fullmatch(r"\d+")
    return (table[keys].astype(str) == model[keys].astype(str)).all(axis=1)


def spelled(cell):
    text = re.sub(r"noise_(\d+)db", r"noise at \1 dB SNR", str(cell))
    return SPELLED.get(text, text).removeprefix("'")


def pattern_for(claim, row):
    """With the row's own names in it, and a group for each number."""
    claim = re.sub(r"\[(\S+) (\S+) (\S+)\]", r"{\1}¤ (95% CI {\2} to {\3}¬", claim)
    fields, pattern = [], ""
    for piece in re.split(r"(\{[\w%]+\}|<\w+>|[…¤¬])", claim):
        if piece.startswith("{"):
            fields.append(piece[1:-1])
            pattern += rf"(?<![\d.−+])({NUMBER})(?!\.?\d)"
        elif re.fullmatch(r"<\w+>", piece):
            name = re.escape(spelled(row[piece[1:-1]])).replace("_", "[_ ]")
            pattern += rf"(?i:{name})(?!\w)"
        else:
            signs = {"…": ".*?", "¤": "(?:%| points)?", "¬": r"(?:; [^)]*)?\)"}
            pattern += signs.get(piece, re.escape(piece))
    return pattern, fields


def equals(text, field, row):
    value = row[field.rstrip("%")] * (100 if field.endswith("%") else 1)
    return (
        abs(float(text.replace("−", "-")) - value)
        <= 0.5 * 10 ** -len(text.partition(".")[2]) + 1e-9
    )


def unsupported(sentences, folder):
    """Each sentence that has a number which no table bears out, and how many numbers are."""
    left, count = [list(sentence) for sentence in sentences], 0
    for source, query, claim in CLAIMS:
        if (table := read(folder, source)) is None:
            continue
        for _, row in table.query(query).iterrows():
            pattern, fields = pattern_for(claim, row)
            for sentence, rest in zip(sentences, left, strict=True):
                found = re.search(pattern, sentence)
                if found and all(map(equals, found.groups(), fields, [row] * len(fields))):
                    spans = [found.span(n + 1) for n in range(len(fields))]
                    spans += [
                        m.span() for m in re.finditer("p < 0.001", sentence) if "< 0.001" in claim
                    ]
                    names = (spelled(row[key]) for key in re.findall(r"<(\w+)>", claim))
                    for name in (name for name in names if re.search(r"\d", name)):
                        spans += [m.span() for m in re.finditer(re.escape(name), sentence)]
                    count += sum(rest[start] != " " for start, _ in spans[: len(fields)])
                    for start, end in spans:
                        rest[start:end] = " " * (end - start)
    rests = (re.sub(NO_RESULT, "", "".join(rest)) for rest in left)
    return [s for s, rest in zip(sentences, rests, strict=True) if re.search(r"\d", rest)], count


def result_sentences(paper):
    text = " ".join(sections(paper / "paper.docx")["Results"])
    return re.split(r"(?<=\.) (?=[A-Z])", text)


def check_numbers(paper, tables, at_least):
    """Every number in the Results of a paper on one study, and the same text in both formats."""
    sentences = result_sentences(paper)
    wrong, count = unsupported(sentences, tables)
    assert wrong == []
    assert count >= at_least
    latex = (paper / "paper.tex").read_text(encoding="utf-8")
    latex = latex.partition(r"\section{Results}")[2].partition(r"\section{Limitations}")[0]
    assert re.findall(NUMBER, latex) == re.findall(NUMBER, " ".join(sentences))
    whole = " ".join(text for part in sections(paper / "paper.docx").values() for text in part)
    assert not re.search(r"\bnan\b|[\ufdd0\ufdd1]", whole)


def check_archived(members, folder, at_least):
    """The archive's paper against the archive's tables. Gives its sections."""
    for name in (name for name in members if name.startswith("published/")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(members[name])
    check_numbers(folder / "published/paper", folder / "published/audit/tables", at_least)
    return {k: " ".join(v) for k, v in sections(folder / "published/paper/paper.docx").items()}


def compiled(paper, folder):
    """The log of the last run of pdflatex, once the references and pointers are in."""
    if not (shutil.which("pdflatex") or os.environ.get("CI")):
        pytest.skip("pdflatex is not installed")
    shutil.copytree(paper, folder)
    latex = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"]
    for command in (latex, ["bibtex", "paper"], latex, latex):
        done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
        assert done.returncode == 0, done.stdout[-2000:]
    log = (folder / "paper.log").read_text(encoding="latin-1")
    assert "undefined" not in log
    assert "Warning" not in (folder / "paper.blg").read_text(encoding="latin-1")
    return log
