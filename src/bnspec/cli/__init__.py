"""The `bn` command."""
