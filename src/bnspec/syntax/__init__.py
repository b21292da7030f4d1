"""Text to declarations with spans. Parsing never raises: what cannot be read becomes a `Broken` node."""
