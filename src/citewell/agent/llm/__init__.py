"""Calling a chat model: prompts, transcripts and token metering."""
