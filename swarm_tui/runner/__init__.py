"""Runs the user's command on a copy of the project, in a sandbox. docs/running-code.md is its manual."""
