"""The released home of a single answer's report, which is now in `render`."""

from citewell.agent.render.export import check_path, to_html, write

__all__ = ["check_path", "to_html", "write"]
