"""Pure functions on text: cleaning and masking it, Markdown, and reading what models reply."""
