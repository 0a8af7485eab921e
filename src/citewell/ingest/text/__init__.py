"""Text to blocks, and blocks to passages."""
