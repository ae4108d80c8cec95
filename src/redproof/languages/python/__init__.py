"""Python source: what changed, which tests reach it, how to undo it, and what a failure means."""
