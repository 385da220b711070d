"""Checks for the exercises, a module per lesson."""
