"""Reading files and frames into one store, and counting in it."""
