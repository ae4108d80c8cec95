"""What the tests share: sample projects, servers and helpers."""
