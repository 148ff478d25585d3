"""The built-in protocols. Each is found through an entry point, like any other."""
