"""Put a hard question to several language models at once, under rules that code enforces."""
