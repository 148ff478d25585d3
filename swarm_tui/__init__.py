"""Put a hard question to several language models at once, under rules that code enforces."""

from swarm_tui import compat

compat.install()
