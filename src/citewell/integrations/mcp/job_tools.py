"""How `summarize` and `diff` are described to an MCP client."""

from citewell.models.chat.protocol import ToolSpec

_SOURCE = {"type": "string", "description": "A source's path, a folder or a pattern; `.` for all the sources."}

SUMMARIZE = ToolSpec(
    "summarize",
    "Summarise a whole document of any length, or a folder. Every sentence cites a passage.",
    {
        "type": "object",
        "properties": {"source": _SOURCE, "focus": {"type": "string", "description": "Keep to this subject."}},
        "required": ["source"],
    },
)
DIFF = ToolSpec(
    "diff",
    "List what was added, removed and edited between two documents or folders, or in one since an earlier version. "
    "Code finds the changes, puts numbers and dates first, and cites both sides. Moved text is no change.",
    {
        "type": "object",
        "properties": {
            "source": _SOURCE,
            "other": {"type": "string", "description": "The newer one. Leave out to compare with an earlier version."},
            "since_version": {"type": "integer", "description": "Leave out for the last version that differs."},
        },
        "required": ["source"],
    },
)
