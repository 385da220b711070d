"""Bytes to objects and back. The engines and applications export the readers and writers."""
