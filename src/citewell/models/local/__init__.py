"""Download and convert the GGUF files of local chat models. `chat/llama_cpp.py` runs them."""

from citewell.models.local.files import DEFAULT, is_installed, is_local, prepared_file

__all__ = ["DEFAULT", "is_installed", "is_local", "prepared_file"]
