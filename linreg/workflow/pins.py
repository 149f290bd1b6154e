"""A pinned model: the part of an analysis's link that is neither its table nor its split."""

from dataclasses import dataclass, replace
from urllib.parse import parse_qs, urlencode

from linreg.support.settings import Link
from linreg.workflow import links
from linreg.workflow.analysis import Analysis, Source, Split
from linreg.workflow.candidates import Candidate

LETTERS = "ABCD"  # one for each model that can be pinned
# Of all the pins together. Servers refuse an address of over about 8,000 characters.
MOST_CHARACTERS = 4000


@dataclass(frozen=True)
class Pin:
    letter: str
    table: str  # an example's name, or a file's fingerprint
    link: Link

    @classmethod
    def of(cls, letter: str, analysis: Analysis) -> "Pin":
        return cls(letter, table_of(analysis.source), model_link(analysis))

    @classmethod
    def parse(cls, text: str) -> "Pin":
        link = parse_qs(text, keep_blank_values=True)
        return cls(link.pop("pin", [""])[-1], link.pop("of", [""])[-1], link)

    @property
    def text(self) -> str:
        return urlencode({"pin": self.letter, "of": self.table} | self.link, doseq=True)

    @property
    def name(self) -> str:
        return f"Pinned {self.letter}"


def table_of(source: Source) -> str:
    return links.fingerprint(source.digest) if source.digest else source.name


def model_link(analysis: Analysis) -> Link:
    fitting = analysis.fitting and replace(analysis.fitting, ends=(None, None))
    link = links.to_link(replace(analysis, source=Source("", ""), split=Split(), fitting=fitting))
    others = {setting.name for setting in (links.DATASET, links.SPLIT, links.SEED)}
    return {name: texts for name, texts in link.items() if name not in others}


def candidate_of(analysis: Analysis) -> Candidate:
    assert analysis.fitting
    fitting, errors = analysis.fitting, analysis.fitting.errors
    asked = {"errors": errors.kind, "clusters": errors.clusters or None, "lags": errors.lags}
    robust = {name: v for name, v in asked.items() if v is not None and errors.kind != "classical"}
    return Candidate(analysis.recipe, fitting.name, fitting.value, fitting.options | robust)


def describe(analysis: Analysis) -> tuple[str, str]:
    """The method with its settings, and the formula."""
    candidate, variables = candidate_of(analysis), analysis.variables
    assert analysis.fitting
    method, words = analysis.fitting.method, []
    if method.parameter:
        words.append(f"{method.parameter.symbol} = {candidate.value:g}")
    options = {**candidate.options, **analysis.weights.recipe}
    words += [f"{name.replace('_', ' ')}: {value}" for name, value in options.items()]
    words += ["standardised target"] * variables.standardize_target
    features = [f"C({n})" if n in variables.categories else n for n in variables.features]
    formula = variables.formula or f"{variables.target} ~ {' + '.join(features)}"
    return ", ".join([method.label, *words]), formula
