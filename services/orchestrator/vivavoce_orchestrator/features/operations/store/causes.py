"""What makes two dead letters share a cause, as a MongoDB expression."""

from vivavoce_orchestrator.infra.database import Document

_WHOLE_CODE = r"^(timeout|http_\d+)$"
"""These say all. Their messages add only the limit of the day, or a receiver's own words."""
_VARYING_WORD = r"[0-9a-f]{12}|^\W*\d+\.\d+\W*$"
"""An id or a measurement, which differs between jobs that failed alike."""

_WORDS = {
    "$filter": {
        "input": {"$split": [{"$ifNull": ["$error.message", ""]}, " "]},
        "cond": {"$not": {"$regexMatch": {"input": "$$this", "regex": _VARYING_WORD}}},
    }
}

CAUSE_KEY: Document = {
    "queue": "$queue",
    "code": "$error.code",
    # For a webhook delivery, the lane is its endpoint or its callback's host.
    "lane": {"$last": {"$split": ["$line", "/"]}},
    "words": {
        "$cond": [{"$regexMatch": {"input": "$error.code", "regex": _WHOLE_CODE}}, [], _WORDS]
    },
}
