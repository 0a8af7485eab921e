"""The released home of `to_markdown`, which is now in `render`."""

from citewell.agent.render.markdown import to_markdown

__all__ = ["to_markdown"]
