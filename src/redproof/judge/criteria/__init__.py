"""The rules for acceptance criteria and the recorded history of their tests."""
