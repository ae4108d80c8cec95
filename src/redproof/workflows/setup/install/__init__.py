"""The workflow steps that install each of a repository's projects, as its manifests and lock files ask."""
