"""Reading what the user gives the models: files, documents, folders and git changes."""
