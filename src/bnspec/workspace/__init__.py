"""Where work on data runs: in this process within a budget of memory, or on a Dask cluster."""

from typing import Any

from bnspec.workspace.base import Partitions, Workspace
from bnspec.workspace.budget import Budget, bytes_of
from bnspec.workspace.local import LocalWorkspace

__all__ = ["Partitions", "Workspace", "workspace_for"]


def workspace_for(memory: int | str | None = None, client: Any = None) -> Workspace:
    """`memory` is a number of bytes or a text such as `1GB`. Raises `ValueError` and `SpecError`."""
    budget = Budget(None if memory is None else bytes_of(memory))
    if client is None:
        return LocalWorkspace(budget)
    from bnspec.workspace.cluster import ClusterWorkspace

    return ClusterWorkspace(budget, client)
