"""Questions about any collection."""

from collections.abc import Collection, Sized

from bnspec.questions.signature import Kind, Request, Takes, function


@function("size(x)", (), Takes.COLLECTION, returns=Kind.NUMBER)
def size(_: Request, collection: Sized) -> int:
    """The number of members of a set, states of a distribution or rows of a data set."""
    return len(collection)


@function("contains(x, member)", (), Takes.COLLECTION, Takes.MEMBER, returns=Kind.TRUTH)
def contains(_: Request, collection: Collection[object], member: object) -> bool:
    """Whether a set has this member."""
    return member in collection
