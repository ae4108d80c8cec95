"""What recorded test ids mean in a tree, and stamps of the code that a record is about."""
