"""The works that the methods cite."""

from typing import NamedTuple

from voxaudit import __version__


class Reference(NamedTuple):
    authors: str  # as BibTeX takes them, but in Unicode
    year: int | None
    title: str
    source: str  # the journal or the book
    volume: str = ""  # only a journal has one
    pages: str = ""

    def names(self) -> list[str]:
        return [name.strip("{}") for name in self.authors.split(" and ")]

    def short(self) -> str:
        """Such as `Shah and Peters, 2020`."""
        first, *others = (name.partition(",")[0] for name in self.names())
        who = f"{first} et al." if others[1:] else " and ".join([first, *others])
        return f"{who}, {self.year}" if self.year else who

    def full(self) -> str:
        """In the Vancouver style."""
        names = [name.replace(",", "").replace(". ", "").replace(".", "") for name in self.names()]
        where = f"{self.year or ''}{f';{self.volume}' * bool(self.volume)}"
        where += f":{self.pages}" * bool(self.pages)
        authors = ", ".join(names).replace("others", "et al")
        return ". ".join(filter(None, [authors, self.title, self.source, where])) + "."


JASA = "Journal of the American Statistical Association"
# fmt: off
REFERENCES = {
    "baevski2020": Reference(
        "Baevski, A. and Zhou, Y. and Mohamed, A. and Auli, M.", 2020,
        "wav2vec 2.0: a framework for self-supervised learning of speech representations",
        "Advances in Neural Information Processing Systems", "33", "12449–12460"),
    "bland1986": Reference(
        "Bland, J. M. and Altman, D. G.", 1986,
        "Statistical methods for assessing agreement between two methods of clinical measurement",
        "The Lancet", "327", "307–310"),
    "bland1995": Reference(
        "Bland, J. M. and Altman, D. G.", 1995,
        "Calculating correlation coefficients with repeated observations: Part 1, correlation "
        "within subjects", "BMJ", "310", "446"),
    "boersma2001": Reference(
        "Boersma, P.", 2001, "Praat, a system for doing phonetics by computer",
        "Glot International", "5", "341–345"),
    "breiman1996": Reference(
        "Breiman, L.", 1996, "Stacked regressions", "Machine Learning", "24", "49–64"),
    "collins2024": Reference(
        "Collins, G. S. and Moons, K. G. M. and Dhiman, P. and others", 2024,
        "TRIPOD+AI statement: updated guidance for reporting clinical prediction models that use "
        "regression or machine learning methods", "BMJ", "385", "e078378"),
    "delong1988": Reference(
        "DeLong, E. R. and DeLong, D. M. and Clarke-Pearson, D. L.", 1988,
        "Comparing the areas under two or more correlated receiver operating characteristic "
        "curves: a nonparametric approach", "Biometrics", "44", "837–845"),
    "desplanques2020": Reference(
        "Desplanques, B. and Thienpondt, J. and Demuynck, K.", 2020,
        "ECAPA-TDNN: emphasized channel attention, propagation and aggregation in TDNN based "
        "speaker verification", "Proceedings of Interspeech", "", "3830–3834"),
    "eyben2010": Reference(
        "Eyben, F. and Wöllmer, M. and Schuller, B.", 2010,
        "openSMILE: the Munich versatile and fast open-source audio feature extractor",
        "Proceedings of the 18th ACM International Conference on Multimedia", "", "1459–1462"),
    "eyben2016": Reference(
        "Eyben, F. and Scherer, K. R. and Schuller, B. W. and others", 2016,
        "The Geneva Minimalistic Acoustic Parameter Set (GeMAPS) for voice research and affective "
        "computing", "IEEE Transactions on Affective Computing", "7", "190–202"),
    "hanley1982": Reference(
        "Hanley, J. A. and McNeil, B. J.", 1982,
        "The meaning and use of the area under a receiver operating characteristic (ROC) curve",
        "Radiology", "143", "29–36"),
    "holm1979": Reference(
        "Holm, S.", 1979, "A simple sequentially rejective multiple test procedure",
        "Scandinavian Journal of Statistics", "6", "65–70"),
    "jadoul2018": Reference(
        "Jadoul, Y. and Thompson, B. and de Boer, B.", 2018,
        "Introducing Parselmouth: a Python interface to Praat", "Journal of Phonetics", "71",
        "1–15"),
    "li2018": Reference(
        "Li, F. and Morgan, K. L. and Zaslavsky, A. M.", 2018,
        "Balancing covariates via propensity score weighting", JASA, "113", "390–400"),
    "lin1989": Reference(
        "Lin, L. I.", 1989, "A concordance correlation coefficient to evaluate reproducibility",
        "Biometrics", "45", "255–268"),
    "ma2016": Reference(
        "Ma, X. and Yang, H. and Chen, Q. and Huang, D. and Wang, Y.", 2016,
        "DepAudioNet: an efficient deep model for audio based depression classification",
        "Proceedings of the 6th International Workshop on Audio/Visual Emotion Challenge", "",
        "35–42"),
    "mcfee2015": Reference(
        "McFee, B. and Raffel, C. and Liang, D. and others", 2015,
        "librosa: audio and music signal analysis in Python",
        "Proceedings of the 14th Python in Science Conference"),
    "molder2021": Reference(
        "Mölder, F. and Jablonski, K. P. and Letcher, B. and others", 2021,
        "Sustainable data analysis with Snakemake", "F1000Research", "10", "33"),
    "newcombe1998": Reference(
        "Newcombe, R. G.", 1998,
        "Interval estimation for the difference between independent proportions: comparison of "
        "eleven methods", "Statistics in Medicine", "17", "873–890"),
    "pedregosa2011": Reference(
        "Pedregosa, F. and Varoquaux, G. and Gramfort, A. and others", 2011,
        "Scikit-learn: machine learning in Python", "Journal of Machine Learning Research", "12",
        "2825–2830"),
    "platt1999": Reference(
        "Platt, J. C.", 1999,
        "Probabilistic outputs for support vector machines and comparisons to regularized "
        "likelihood methods", "Advances in Large Margin Classifiers", "", "61–74"),
    "shah2020": Reference(
        "Shah, R. D. and Peters, J.", 2020,
        "The hardness of conditional independence testing and the generalised covariance measure",
        "The Annals of Statistics", "48", "1514–1538"),
    "shrout1979": Reference(
        "Shrout, P. E. and Fleiss, J. L.", 1979,
        "Intraclass correlations: uses in assessing rater reliability", "Psychological Bulletin",
        "86", "420–428"),
    "vickers2006": Reference(
        "Vickers, A. J. and Elkin, E. B.", 2006,
        "Decision curve analysis: a novel method for evaluating prediction models",
        "Medical Decision Making", "26", "565–574"),
    "voxaudit": Reference(
        "{The voxaudit contributors}", None, "voxaudit", f"Software, version {__version__}"),
    "wang2023": Reference(
        "Wang, J. and Ravi, V. and Alwan, A.", 2023,
        "Non-uniform speaker disentanglement for depression detection from raw speech signals",
        "Proceedings of Interspeech"),
    "wilson1927": Reference(
        "Wilson, E. B.", 1927,
        "Probable inference, the law of succession, and statistical inference", JASA, "22",
        "209–212"),
}
# fmt: on
