"""Handouts for a class: lessons without solutions, and homework with its key."""
