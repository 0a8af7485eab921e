"""The rows and keys that a database file stores. The file is untrusted, so nothing that it defines is run."""
