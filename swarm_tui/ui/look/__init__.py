"""Colours, glyphs and text layout. This package has no widgets."""
