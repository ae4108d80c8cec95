"""What the traces of many commits say together."""
