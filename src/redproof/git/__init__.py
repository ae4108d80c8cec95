"""The only place that calls git. Nothing here writes to the user's repository or uses the network."""
