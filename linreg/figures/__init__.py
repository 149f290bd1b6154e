"""Results as charts, and charts with sliders as scenes. Nothing here needs Streamlit."""
