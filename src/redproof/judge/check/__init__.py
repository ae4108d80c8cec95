"""The rules of a check: witnesses, silenced tests, risks and the verdict."""
