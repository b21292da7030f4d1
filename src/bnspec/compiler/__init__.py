"""From declarations to a checked `Spec`. `pipeline.py` shows every phase."""
