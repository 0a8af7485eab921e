"""Sheets, delimited files, databases and documents' tables as typed tables."""
