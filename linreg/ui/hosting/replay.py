"""Carries out an action that reached a new session, as after a restart.

The browser sends the values of all its widgets with each action. Streamlit calls back only those
that the session has drawn, which at first is none. So the values are set aside, the page is drawn
from its address, and they are then sent again: one that differs is the visitor's action.
"""

from collections.abc import Callable

from streamlit.proto.WidgetStates_pb2 import WidgetState, WidgetStates
from streamlit.runtime.scriptrunner import RerunData, RerunException, get_script_run_ctx
from streamlit.runtime.state.session_state import Serialized, WStates


def unheard() -> list[WidgetState]:
    """The browser's values for widgets that this session has not drawn."""
    held = _widget_states()
    states = (state for id_, state in list(held.states.items()) if id_ not in held.widget_metadata)
    return [state.value for state in states if isinstance(state, Serialized)]


def set_aside(is_new: Callable[[str], bool]) -> list[WidgetState]:
    """A component's state, in JSON, tells of its last event, however old. `is_new` judges it."""
    states = [s for s in unheard() if not s.HasField("json_value") or is_new(s.json_value)]
    for state in states:
        _widget_states().states.pop(state.id, None)
    return states


def run_again_with(states: list[WidgetState]) -> None:
    context = get_script_run_ctx()
    assert context is not None
    raise RerunException(
        RerunData(
            query_string=context.query_string,
            widget_states=WidgetStates(widgets=states),
            page_script_hash=context.page_script_hash,
            cached_message_hashes=context.cached_message_hashes,
            context_info=context.context_info,
        )
    )


def _widget_states() -> WStates:
    context = get_script_run_ctx()
    assert context is not None
    return context.session_state._state._new_widget_state
