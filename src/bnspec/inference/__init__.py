"""Bayesian networks: exact inference by variable elimination, and sampling."""
