"""The numbers behind the lessons, on small data made for each."""
