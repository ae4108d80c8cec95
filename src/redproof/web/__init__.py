"""The server of the Proof page."""
