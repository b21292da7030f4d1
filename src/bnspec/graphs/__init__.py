"""Directed acyclic graphs, d-separation and equivalence classes. Nothing here recurses, so depth is no limit."""
