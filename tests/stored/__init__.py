"""Data as each released version stored it, which every later version must migrate and finish."""
