"""The Streamlit side of the app: settings, caches, the sidebar and the live chart."""
