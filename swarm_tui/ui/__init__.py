"""The Textual app. It reads state and sends steering."""
