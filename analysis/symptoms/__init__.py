"""Symptoms against behaviour: regressions, PLS, the stopping rule and power."""
