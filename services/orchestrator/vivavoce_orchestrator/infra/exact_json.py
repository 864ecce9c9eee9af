"""JSON that keeps every number as it was sent.

Callers' JSON is stored as text, since BSON has no integer over 64 bits and no NUL in a key.
"""

from decimal import Decimal
from typing import Any

import msgspec
from pydantic import BaseModel

Raw = msgspec.Raw
"""Text that is JSON already, and is encoded as it stands."""


def _number(text: str) -> float | Decimal:
    rounded = float(text)
    return rounded if repr(rounded) == text else Decimal(text)


def _plain(model: Any) -> Any:
    if isinstance(model, BaseModel):
        return model.model_dump()
    raise NotImplementedError(type(model))


_decoder = msgspec.json.Decoder(float_hook=_number)
_encoder = msgspec.json.Encoder(enc_hook=_plain, decimal_format="number")
_sorting_encoder = msgspec.json.Encoder(enc_hook=_plain, decimal_format="number", order="sorted")


def decode(text: str | bytes) -> Any:
    """Parse JSON without rounding its numbers.

    Raises ValueError, with the place, for what is not JSON.
    """
    try:
        return _decoder.decode(text)
    except (msgspec.DecodeError, ArithmeticError) as error:
        raise ValueError(str(error)) from error
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error


def encode(value: Any) -> str:
    return _encoder.encode(value).decode()


def canonical(value: Any) -> str:
    """Encode with sorted keys, so that equal values give the same text."""
    return _sorting_encoder.encode(value).decode()
