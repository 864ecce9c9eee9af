"""What makes two dead letters share a cause, as a MongoDB expression."""

from vivavoce_orchestrator.infra.database import Document

_VARYING_WORD = r"[0-9a-f]{12}|^\W*\d+\.\d+\W*$"
"""An id or a measurement, which differs between jobs that failed alike."""
_WORDS = {
    "$filter": {
        "input": {"$split": [{"$ifNull": ["$error.message", ""]}, " "]},
        "cond": {"$not": {"$regexMatch": {"input": "$$this", "regex": _VARYING_WORD}}},
    }
}
_LANE = {"$last": {"$split": ["$line", "/"]}}
"""For a webhook delivery, its endpoint or its callback's host."""
_QUOTES_REPLY = {"$regexMatch": {"input": "$error.code", "regex": r"^http_\d+$"}}

CAUSE_KEY: Document = {
    "queue": "$queue",
    "code": "$error.code",
    "lane": _LANE,
    # A receiver's own words vary, and its status and lane have said enough.
    "words": {"$cond": [{"$and": [_QUOTES_REPLY, {"$ne": [_LANE, ""]}]}, [], _WORDS]},
}
