"""The launcher, the caches, and all that touches Streamlit's internals."""
