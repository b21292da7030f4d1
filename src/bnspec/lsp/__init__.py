"""The language server. `server.py` speaks the protocol, and the other modules know only offsets into a text."""
