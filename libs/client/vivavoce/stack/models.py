"""Fetching the analyzers' models before they start, where the user can see the progress."""

from collections.abc import Iterable
from importlib import import_module

from vivavoce.stack.errors import StackError


def download_models(analyzers: Iterable[str], languages: Iterable[str] = ()) -> None:
    """With `languages`, also their speech models, which a worker would fetch at first use."""
    from vivavoce_common.models import ModelError  # Not in the orchestrator's image.

    for name in sorted(analyzers):
        try:
            download = import_module(f"vivavoce_{name}.models").download
            download(languages) if name == "speech" else download()
        except (ModelError, ValueError) as error:
            raise StackError(str(error)) from error
