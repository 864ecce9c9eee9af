"""Text in a CSV file, kept from being run as a formula."""

import re

_FORMULA = re.compile(r'[\s"]*[=+@-]')


def as_text(cell: str) -> str:
    """The cell, with an apostrophe before anything that a spreadsheet would calculate."""
    # Where Excel's separator is a semicolon, as in Turkey, what follows one starts a cell too.
    return ";".join(f"'{part}" if _FORMULA.match(part) else part for part in cell.split(";"))
