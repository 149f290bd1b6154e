"""Widgets that pages share, each bound to the visitor's state."""
