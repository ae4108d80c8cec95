"""What the workflows need from a language and from a test runner."""
