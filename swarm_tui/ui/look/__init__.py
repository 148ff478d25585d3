"""Colours, glyphs and typesetting: how things look, with no widget in it."""
