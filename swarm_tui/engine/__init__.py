"""Runs any protocol's steps: retries, timeouts, budget, gates and the journal."""
