"""What a column's name says that it is: a usual confound, a symptom, or a model's own output."""

import re


def _family(words: str) -> re.Pattern[str]:
    """The words, also in forms such as `Site ID` and `recording_batch`."""
    before = (
        "recording|rec|study|collection|clinical|data|test|testing|assessment|acquisition|"
        "recruitment|enroll?ment|trial|medical|research|audio|source|original|exam|visit|session|"
        "interview|patient|participant|subject|speaker|native|first|primary|spoken|highest|speech"
    )
    after = "id|name|code|number|no|num|nr|type|model|label|brand|make|used|version|level"
    return re.compile(rf"(({before})[ _.-]?)?({words})([ _.-]?({after}))?".replace(" ?", "[ _.-]?"))


def _any_word(words: str) -> re.Pattern[str]:
    """Any name with one of the words in it, such as `mmse_total` or `phq9`."""
    return re.compile(rf"(.*[^a-z])?({words})([^a-z].*)?".replace(" ?", "[ _.-]?"), re.DOTALL)


# Whoever has such a column means it as a confound, however many values or gaps it has.
PLACES = _family("site|clinic|cent(re|er)|hospital|device|microphone|batch")
SITES = _family("site|clinic|cent(re|er)|hospital|institut(e|ion)|facility|location|lab(oratory)?")
COLLECTIONS = _family("data ?set|corpus|database|study|source")
# These can also be IDs or half-filled extras, so they count only if their values fit.
USUAL_CATEGORIES = _family(
    "mic|recorder|(smart|tele)?phone|handset|headset|platform|hardware|equipment|os|browser|app|"
    "codec|channels?|sampl(e|ing) ?rate|bit ?rate|room|booth|environment|setting|"
    "country|city|region|interviewer|examiner|assessor|operator|clinician|protocol|task|"
    "language|lang|l1|mother ?tongue|accent|dialect|ethnicity|race"
)
EDUCATION = _family("((years?|yrs) ?(of)? ?)?(education|educ|edu|schooling)( ?(years?|yrs))?")
TIMES = _family("(year|date)( ?(of ?recording|recorded))?")
AGES = _family(
    r"age( ?(group|band|range|cat(egory)?|class|bin|bracket|decade|(in)? ?(years?|yrs|months)|"
    r"\((years?|yrs|y)\)|at ?(recording|visit|test|entry|baseline|enroll?ment)))?|"
    "birth ?year|year ?of ?birth|yob"
)
GENDERS = _family("sex( ?at ?birth)?|gender( ?identity)?|(is ?)?(fe)?male")
CODES = re.compile(r".*[ _.-](id|code)")

_RATINGS = (
    "mmse|moca|cdr|adas|ace ?(r|iii)|blessed|mattis|npi|faq|bnt|wab|nihss|"
    "phq|ham ?[ad]|hdrs|hrsd|bdi|madrs|qids|ces ?d|gds|gad|hads|dass|epds|pcl|stai|ymrs|panss|"
    "bprs|updrs|hoehn|hy|h&y|alsfrs(r)?|edss|uhdrs|vhi|rsi|v ?rqol|grbas|cape ?v"
)
RATINGS = _any_word(_RATINGS)  # by people, and so no measure of the audio

# Why a column is neither adjusted for nor tried, by its name.
SYMPTOMS = {
    "it is a clinical scale": _any_word(
        f"{_RATINGS}|avqi|dsi|severity|stage|grade|intelligibility|symptoms?|onset"
    ),
    "it is a diagnosis": _any_word(
        "diagnos[ie]s|diagnosed|dx|patholog(y|ical)|disease|disorder|dementia|depress(ion|ed)|"
        "dysphoni[ac]|dysarthri[ac]|aphasi[ac]|ptsd|ad|m?ci|pd|als"
    ),
    "it is a measure of the speech": _any_word(
        "seconds|duration|length|loudness|intensity|pauses?|pausing|(speech|speaking) ?rate|wpm|"
        "articulation|words|utterances|jitter.*|shimmer.*|hnr|nhr|cpps?|pitch|f[0-4]|formants?|mfcc"
    ),
}
OUTPUTS = re.compile(
    r"(y[ _.-]?)?(prob(a|s|abilit(y|ies))?|logits?|pred(icted|iction)?s?|hat|p)([^a-z].*)?|"
    r"((raw|calibrated|model|mean)[ _.-]?)?(score|risk|confidence|margin|decision|threshold)|"
    r"(is[ _.-]?)?(correct|error|loss|flagged)|risk_prevalence"
)


def is_code(name: str) -> bool:
    """Whether a column of this name is a category, even if it holds numbers."""
    families = (PLACES, SITES, COLLECTIONS, USUAL_CATEGORIES, CODES)
    return any(family.fullmatch(name) for family in families)


def site_column(names: list[str]) -> str | None:
    """The first that names the sites, or else the collections that were pooled."""
    # `study_id` and `source_id` are more often a participant's.
    pooled = [name for name in filter(COLLECTIONS.fullmatch, names) if not CODES.fullmatch(name)]
    found = [*filter(SITES.fullmatch, names), *pooled]
    return found[0] if found else None
