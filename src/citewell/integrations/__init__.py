"""citewell for other programs' agents: MCP, smolagents, LlamaIndex and LangChain. Each is a module of that name."""
