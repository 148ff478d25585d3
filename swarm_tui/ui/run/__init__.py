"""The screen of one run, live or saved. It draws neutral facts and names no protocol."""
