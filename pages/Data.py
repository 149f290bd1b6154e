import streamlit as st

from linreg.ui.controls.roles import current_roles, role_table
from linreg.ui.controls.sidebar import choose_table, choose_workspace
from linreg.ui.views import data
from linreg.ui.views.page import page, section

with page("Data", "Check that your file was read right, and correct any guess."):
    source = workspace = None
    with section():
        source = choose_table()
        workspace = choose_workspace(source)
    data.retry_refused()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        first_row, names = data.choose_window(source) if source else (1, [])
        data.paste_box()
    if source:
        data.how_it_was_read(source)
        data.preview(source, first_row, names)
        st.header("Columns")
        st.caption("Double-click a role to change it.")
        role_table(source, names)
        if workspace:
            data.incomplete_rows(workspace)
        st.header("Histograms")
        data.histograms(source, current_roles(source))
    if workspace:
        st.header("Correlations")
        data.take_away(workspace, data.heat_map(workspace))
