"""Which tests a change adds, edits, moves or weakens."""
