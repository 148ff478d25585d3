"""From what the user asked for to a live session: config, context, preflight and resume."""
