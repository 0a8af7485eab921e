"""The built-in planner: extractive question answering with the small reader, and no chat model."""
