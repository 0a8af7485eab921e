"""Runs: their trace, their stored form, and what is learned from them."""
