"""A library as an MCP server, for any of the official SDK's transports."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from citewell.integrations.mcp.server import build_server

__all__ = ["build_server"]


def __getattr__(name: str) -> object:
    # Imported on first use, so that the tools and their results can be had without the MCP SDK.
    if name != "build_server":
        raise AttributeError(f"module 'citewell.integrations.mcp' has no attribute {name!r}")
    from citewell.integrations.mcp.server import build_server

    return build_server
