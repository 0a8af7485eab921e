"""`citewell config`."""

import click

from citewell.cli import defaults
from citewell.cli.options import json_option
from citewell.cli.output import say, say_json

_name = click.argument("name", type=click.Choice(defaults.NAMES))


@click.group("config")
def command() -> None:
    """Keep your own default chat model, for every folder.

    A flag or a CITEWELL_ variable overrides it, and `--model built-in` does without it.
    """


@command.command("set")
@_name
@click.argument("value")
@json_option
def set_(name: str, value: str, as_json: bool) -> None:
    """Set a default, as in `citewell config set model local`. A model of another provider drops the base-url."""
    saved = defaults.load()
    if name == "model":
        value = _checked_model(value)
        if _provider(saved.get("model", value)) != _provider(value):
            saved.pop("base-url", None)
    else:
        from citewell.models.chat.address import locate

        locate("openai", value)
    defaults.save(saved | {name: value})
    _show(as_json)


@command.command("unset")
@_name
@json_option
def unset(name: str, as_json: bool) -> None:
    """Forget a default. The base-url goes with the model."""
    defaults.save({key: value for key, value in defaults.load().items() if name not in (key, "model")})
    _show(as_json)


@command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """Show the defaults."""
    _show(as_json)


def _checked_model(model: str) -> str:
    """Return the name, with a file's path in full. Nothing is downloaded or sent."""
    from citewell.models.chat import connect
    from citewell.models.local import is_local

    if model == defaults.BUILT_IN:
        return model
    name = connect(model).name
    return name if is_local(model) and ":" in model else model.strip()


def _provider(model: str) -> str:
    return model.partition(":")[0].lower()


def _show(as_json: bool) -> None:
    from citewell.models.chat.address import locate

    shown = defaults.load()
    if url := shown.get("base-url"):
        address = locate("openai", url)
        shown["base-url"] = address.redact(address.origin + address.path)
    if as_json:
        say_json(shown)
    else:
        say("\n".join(f"{name} = {value}" for name, value in shown.items()) or "No defaults are set.")
