"""This machine's side of things: where files live, reading and writing them, and plug-ins."""
