"""The built-in kinds of node. Each is found through an entry point, like any other."""
