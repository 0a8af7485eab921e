"""The reader's verdict on a sentence that names some rows and a figure, in words that no pattern knows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from citewell.agent.analyst.plan import Not
from citewell.agent.analyst.rules import Rule

if TYPE_CHECKING:
    from citewell.models import Models

_LEFT_OUT = "{}\n\nShould {} be included in {} or left out?\nOPTIONS:\n- included\n- left out"
_ONLY = '{}\n\nBased on the paragraph above can we conclude that "{} counts only {}"?\nOPTIONS:\n- yes\n- no'
_AN_ERROR = "{}\n\nIs a {} correct, or an error?\nOPTIONS:\n- correct\n- error"
UNCLEAR, A_RULE = -1.5, 0.0
_RULE, _SENTINEL = (UNCLEAR, A_RULE), (0.1, 0.9)
"""Log-odds. Below the first a sentence changes nothing, and from the second it is a rule. Between is unclear."""


def log_odds(models: "Models", prompts: Sequence[str], yes: str, no: str) -> list[float]:
    """Return how much likelier the reader finds `yes` than `no` as its answer to each prompt."""
    readings = models.reader.read(prompts, max_tokens=1, watch=[yes, no]) if prompts else []
    return [reading.first[yes] - reading.first[no] for reading in readings]


def judged(rule: Rule, models: "Models") -> Rule | None:
    """Return the rule to apply, one that refuses the figure, or None if the sentence changes nothing."""

    if rule.least >= A_RULE:
        return rule
    quote, target = rule.sources[0].quote, rule.targets[0]
    figure = target.term or "the figures"
    if rule.kind == "sentinel":
        prompt, yes, no = _AN_ERROR.format(quote, rule.about), "error", "correct"
    elif isinstance(rule.keep[0], Not):
        prompt, yes, no = _LEFT_OUT.format(quote, rule.about, figure), "left", "included"
    else:
        prompt, yes, no = _ONLY.format(quote, figure, rule.about), "yes", "no"
    verdict = max(log_odds(models, [prompt], yes, no)[0], rule.least)
    unlikely, sure = _SENTINEL if rule.kind == "sentinel" else _RULE
    return None if verdict < unlikely else rule if verdict >= sure else replace(rule, kind="unread")
