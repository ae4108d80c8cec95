"""What can be known of a Python project without running it."""
