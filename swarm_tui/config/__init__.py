"""The config file and the model catalogs, and finding the nodes that a machine already has."""
