"""Reports and diagnostics as text, Markdown and JSON."""
