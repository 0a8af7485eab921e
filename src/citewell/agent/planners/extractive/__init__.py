"""The planner that needs no chat model: the built-in reader, and rules."""
