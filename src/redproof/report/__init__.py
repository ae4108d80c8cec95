"""Records as text for people and programs."""
