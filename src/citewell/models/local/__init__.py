"""A chat model in this process, run by llama.cpp. It needs the `local` extra, and no server, key or torch."""

from citewell.models.local.files import DEFAULT, is_installed, is_local, prepared_file

__all__ = ["DEFAULT", "is_installed", "is_local", "prepared_file"]
