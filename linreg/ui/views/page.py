"""The frame round every page: menu, title, notices, the address, and errors as sentences."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from linreg.errors import LinregError
from linreg.figures.engine.payload import web_file
from linreg.methods.registry import METHODS
from linreg.ui.controls import tab_copy
from linreg.ui.hosting import plotly_script, server, turns
from linreg.ui.hosting.run import Run, Waiting, current, plain
from linreg.ui.state import settings, work
from linreg.workflow.links import short_name

PAGES = {
    "Explore": "streamlit_app.py",
    "Data": "pages/Data.py",
    "Least squares": "pages/Least_squares.py",
    "Local regression": "pages/Local_regression.py",
    "Ridge": "pages/Ridge.py",
    "LASSO": "pages/LASSO.py",
    "Compare": "pages/Compare.py",
    "Predict": "pages/Predict.py",
    "Bias and variance": "pages/Bias_and_variance.py",
    "Foundations": "pages/Foundations.py",
}
_WEB = Path(__file__).parents[1] / "web"
_STYLE = f"<style>{(_WEB / 'app.css').read_text(encoding='utf-8')}{web_file('live.css')}</style>"
_ICON, _LOGO = ((_WEB / name).read_text(encoding="utf-8") for name in ("icon.svg", "logo.svg"))
_FRAME_JS, _END_JS = ((_WEB / name).read_text(encoding="utf-8") for name in ("frame.js", "end.js"))
_log = logging.getLogger(__name__)


@contextmanager
def page(title: str, summary: str, own: settings.ShortNames = lambda link: {}) -> Iterator[None]:
    with turns.turn(), _frame(title, summary, own):
        yield


def of_method(name: str) -> settings.ShortNames:
    """For a page that always shows this method."""
    return lambda link: short_name(METHODS[name])


@contextmanager
def _frame(title: str, summary: str, own: settings.ShortNames) -> Iterator[None]:
    st.set_page_config(f"{title} · linreg", page_icon=_ICON, layout="wide")
    st.html(_STYLE)
    st.logo(_LOGO, size="medium")
    aliases = settings.read_address(own)
    linked, menu = dict(settings.chosen()), st.container(key="menu", horizontal=True)
    links = _link_pages([menu] * len(PAGES))
    with st.container(key="heading", horizontal=True, vertical_alignment="center"):
        st.title(title, anchor=False, width="content")
        st.caption(summary)
        _copy_link()
    current.set(
        Run(title, st.container(key="notices"), st.container(key="status").empty(), aliases)
    )
    server.attend(title)
    finish = tab_copy.restore()
    with section():
        if (saved_on := work.open_offered_project()) in PAGES and saved_on != title:
            st.switch_page(PAGES[saved_on], query_params=settings.chosen())
    with section():
        yield
    if draw_foot := current.get().sidebar_foot:
        draw_foot()
    # A link that holds older settings would bring them back.
    if settings.chosen() != linked:
        _link_pages(links)
    settings.write_address(own)
    finish()
    _mark_the_end()


def _link_pages(places: list[DeltaGenerator]) -> list[DeltaGenerator]:
    return [
        place.page_link(script, label=label, query_params=settings.chosen())
        for place, (label, script) in zip(places, PAGES.items(), strict=True)
    ]


@contextmanager
def section() -> Iterator[None]:
    """A part of a page that can fail, with a sentence, and let the rest go on."""
    try:
        yield
        return
    except Waiting as reason:
        st.info(plain(reason))
    except LinregError as refusal:
        st.error(plain(refusal))
    except MemoryError:
        st.error("The server ran out of memory. Try fewer rows or features.")
    except Exception:
        _log.exception("A page failed")
        st.error("Something went wrong in linreg. Your data is still loaded; try other settings.")
    current.get().status.empty()


def _copy_link() -> None:
    button = '<button class="linreg-copy" aria-live="polite">Copy link</button>'
    st.components.v2.component("linreg_frame", html=button, js=_FRAME_JS, isolate_styles=False)(
        key="frame",
        data={"plotly": plotly_script.address()},
        width="content",
        on_asked_change=lambda: None,
    )


def _mark_the_end() -> None:
    """A download or a copy of the link waits for this, so that it is of the view on screen."""
    if asked := st.session_state.get("frame", {}).get("asked"):
        end = st.components.v2.component("linreg_end", js=_END_JS, isolate_styles=False)
        end(key="end_of_run", data={"asked": asked})
