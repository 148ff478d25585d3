"""Events, state, the fold, and the interfaces that protocols and nodes implement. No I/O."""
