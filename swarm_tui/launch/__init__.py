"""The life cycle of a run: preflight, start, resume and fork."""
