"""What a visitor has chosen, and the address that holds it."""
