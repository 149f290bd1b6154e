"""Which cells are names, which are data, and which are only around them."""
