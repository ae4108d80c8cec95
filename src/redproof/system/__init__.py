"""Processes, locks, disks and text: the only package that asks which platform it is on."""
