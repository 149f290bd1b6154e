"""The visitor's pinned models. They are a setting, so the address and the project hold them."""

from dataclasses import replace
from urllib.parse import quote_plus

from linreg.errors import LinregError
from linreg.support.wording import counted
from linreg.ui.hosting.run import notice
from linreg.ui.state import settings
from linreg.ui.state.files import Loaded
from linreg.workflow import links
from linreg.workflow.analysis import Analysis
from linreg.workflow.pins import LETTERS, MOST_CHARACTERS, Pin, model_link, table_of

# Settings of a model that can be set, though the link of the workspace's analysis lacks them.
_MAY_BE_UNLINKED = (
    *(links.FORMULA, links.TARGET, links.FEATURES, links.EXCEPT, links.WEIGHTING, links.WEIGHTS),
    *(links.ERRORS, links.CLUSTERS, links.LAGS),
)


def pinned() -> list[Pin]:
    """At most one for each letter."""
    found = {pin.letter: pin for pin in map(Pin.parse, settings.chosen().get(links.PINNED, ()))}
    return [found[letter] for letter in LETTERS if letter in found]


def with_one_more(analysis: Analysis) -> list[Pin]:
    """Or a refusal that says why it cannot be pinned."""
    pins = pinned()
    if same := [pin for pin in pins if pin.link == model_link(analysis)]:
        raise LinregError(f"This model is pinned, as {same[0].letter}.")
    if not (free := sorted(set(LETTERS) - {pin.letter for pin in pins})):
        raise LinregError(f"At most {len(LETTERS)} models can be pinned. Remove one first.")
    pins.append(Pin.of(free[0], analysis))
    if sum(len(quote_plus(pin.text)) for pin in pins) > MOST_CHARACTERS:
        raise LinregError("The link would be too long. Remove a pinned model, or some features.")
    return pins


def put(pins: list[Pin]) -> None:
    if pins:
        settings.put(links.PINNED, [pin.text for pin in pins])
    else:
        settings.forget(links.PINNED)


def remove(gone: Pin) -> None:
    put([pin for pin in pinned() if pin.letter != gone.letter])


def drop_those_of_other_tables(data: Loaded) -> None:
    pins = pinned()
    if stale := sum(pin.table != table_of(data.source) for pin in pins):
        put([pin for pin in pins if pin.table == table_of(data.source)])
        notice(f"The data has changed, so {counted(stale, 'pinned model')} had to go.")


def restore(analysis: Analysis, wanted: Analysis) -> None:
    """Make the wanted model the one that every page shows, in place of that of `analysis`."""
    assert wanted.fitting
    method, link = wanted.fitting.method, model_link(wanted)
    settings.forget(*model_link(replace(analysis, fitting=None)), *_MAY_BE_UNLINKED)
    settings.forget(*(option.setting for option in method.options))
    if not analysis.source.digest:  # a file's categories are a matter of how it is read
        settings.forget(links.CATEGORIES)
    settings.forget_fit()
    for name, texts in link.items():
        settings.put(name, texts)
