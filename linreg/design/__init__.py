"""From features as users give them to the matrix of terms."""
