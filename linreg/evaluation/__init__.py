"""What held-out errors show: the best k or λ, the best method, the width of an interval."""
