"""The only place that starts git.

Nothing here changes the user's files, index or branches. Only `fetching` uses the network or adds objects to the user's
repository: it completes a CI job's shallow clone.
"""
