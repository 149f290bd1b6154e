import streamlit as st

from linreg.ui.controls.roles import current_roles, role_table
from linreg.ui.controls.sidebar import choose_workspace
from linreg.ui.controls.source import choose_table
from linreg.ui.views import data
from linreg.ui.views.page import page, section

with page("Data", "Check that your file was read right, and correct any guess."):
    loaded = workspace = None
    with section():
        loaded = choose_table()
        workspace = choose_workspace(loaded)
    data.retry_refused()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        first_row, names = data.choose_window(loaded) if loaded else (1, [])
        data.paste_box()
    if loaded:
        data.how_it_was_read(loaded)
        data.preview(loaded, first_row, names)
        st.header("Columns")
        st.caption("Double-click a role to change it.")
        role_table(loaded, names)
        if workspace:
            data.incomplete_rows(workspace)
        st.header("Histograms")
        data.histograms(loaded, current_roles(loaded))
    if workspace:
        st.header("Correlations")
        data.take_away(workspace, data.heat_map(workspace))
