"""The functions of the language. Importing a module here adds its functions to `FUNCTIONS`."""

from bnspec.questions import collections, graph, independence, mined, probability
from bnspec.questions.signature import FUNCTIONS

__all__ = ["FUNCTIONS", "collections", "graph", "independence", "mined", "probability"]
