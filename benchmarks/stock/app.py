"""The least that stock Streamlit needs for a slider and a fit: the browser benchmark's peer."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

import linreg

name = st.query_params.get("dataset", "ex0")
frame = st.cache_data(linreg.load_dataset)(name)
x, y = frame.iloc[:, -2], frame.iloc[:, -1]
k = st.slider("bandwidth", 0.01, 0.5, 0.05, 0.005)
grid = np.linspace(x.min(), x.max(), 400)
curve = linreg.lwlr(x, y, k).predict(grid)
st.plotly_chart(go.Figure([go.Scatter(x=x, y=y, mode="markers"), go.Scatter(x=grid, y=curve)]))
