"""Saved runs: their folders, their journals and the files derived from them."""
