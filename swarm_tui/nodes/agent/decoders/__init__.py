"""One module for each stream format. Its `converse` runs one exchange, or raises CliError."""
