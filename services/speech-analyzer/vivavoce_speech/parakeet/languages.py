"""The languages that Parakeet writes."""

LANGUAGES = frozenset(
    "bg cs da de el en es et fi fr hr hu it lt lv mt nl pl pt ro ru sk sl sv uk".split()  # noqa: SIM905
)
"""From the model's card. The checkpoint does not list them."""
