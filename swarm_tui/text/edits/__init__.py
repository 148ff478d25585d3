"""Edits to files as models write them: reading them, placing them in a file, and printing them as a patch."""
