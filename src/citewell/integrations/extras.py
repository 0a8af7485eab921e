"""One clear line for a framework that is not installed."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def requires_extra(extra: str, *, module: str, package: str) -> Iterator[None]:
    """Turn a failed import of `module` into an error that says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] != module:
            raise  # The framework is there and broken, which installing it would not mend.
        message = f"citewell.integrations.{extra} needs citewell's `{extra}` extra. Run `pip install {package}`."
        raise ModuleNotFoundError(message, name=module) from None
