#!/bin/sh
# list | search WORD | prompt NAME | frontmatter NAME | by-group G | by-tag T | count
set -eu
checkout=$(dirname "$0")/..
if ! command -v swarm-tui >/dev/null 2>&1 && [ -x "$checkout/scripts/run" ]; then
    exec "$checkout/scripts/run" personas "$@"
fi
exec swarm-tui personas "$@"
