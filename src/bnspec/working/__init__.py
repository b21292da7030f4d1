"""The working behind each kind of answer, as a teacher would give it at the board. Loaded only when it is asked for.

Importing a module here adds its functions to `WORKINGS`.
"""

from bnspec.working import apriori, explanations, filtering, measures, probability, rules, separation, structure
from bnspec.working.registry import working_of

__all__ = [
    "apriori",
    "explanations",
    "filtering",
    "measures",
    "probability",
    "rules",
    "separation",
    "structure",
    "working_of",
]
