"""One run: its trace and telemetry, its record, the stored format, and a conversation's memory of it."""
