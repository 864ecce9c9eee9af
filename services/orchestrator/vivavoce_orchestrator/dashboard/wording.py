"""Refusals in words for a person at a page. The API's own name headers, fields and methods."""

from http import HTTPStatus

from fastapi.exceptions import RequestValidationError

from vivavoce_orchestrator.infra.refusals import RefusalError
from vivavoce_orchestrator.web.problems import as_refusal

_BAD_FORMAT = "Its format is not valid"
"""`forms.js` looks for these words, and puts the field's `title` in their place."""
_BAD_ADDRESS = "This page's address is not valid. Check the link that led here."

_DETAILS = {
    "consent_required": "This tenant requires a record of consent. Say when it was given.",
    "database_unavailable": "The database cannot be reached just now. Try again in a moment.",
    "endpoint_disabled": "Its endpoint is disabled. Enable it under Endpoints first.",
    "event_gone": "Its event is no longer kept, so it cannot be sent again.",
    "expressions_not_allowed": "This tenant's policy forbids the analysis of expressions.",
    "idempotency_conflict": "This was submitted before you changed the form. Close it to see the"
    " result, or press the button again to submit a second time.",
    "interview_cancelled": "This interview was cancelled, so it takes no more changes.",
    "interview_closed": "This interview takes no more answers, only retakes.",
    "legal_hold": "This tenant is under legal hold, so nothing of it may be deleted."
    " An admin can lift that on the tenant's page.",
    "media_in_use": "That recording already belongs to another answer. Choose the file again.",
    "media_store_unavailable": "The store of recordings is full or cannot be reached.",
    "tenant_exists": "id: Another tenant has it. Choose another.",
    "unknown_media": "The upload has expired. Choose the file again.",
    "unknown_queue": "There is no such queue.",
}
_ENDINGS = {
    "Check its id and the key.": "Check the address.",
    "Wait for Retry-After.": "Try again in a minute.",
}
_TITLES: dict[int, str] = {
    HTTPStatus.FORBIDDEN: "Not allowed",
    HTTPStatus.NOT_FOUND: "Not found",
    HTTPStatus.SERVICE_UNAVAILABLE: "Unavailable just now",
}


def plain_refusal(error: Exception) -> RefusalError | None:
    """The API's refusal for this error, with the same status and code, reworded."""
    if isinstance(error, RequestValidationError):
        error = RequestValidationError(
            [
                fault | {"msg": _BAD_FORMAT} if "pattern" in fault.get("ctx", {}) else fault
                for fault in error.errors()
            ]
        )
    if refusal := as_refusal(error):
        refusal.detail = _DETAILS.get(refusal.code, refusal.detail)
        for api_words, plain_words in _ENDINGS.items():
            refusal.detail = refusal.detail.replace(api_words, plain_words)
    return refusal


def page_words(refusal: RefusalError) -> tuple[str, str]:
    """The title and the text of the page that stands in for one that was refused."""
    text = refusal.detail
    if refusal.code == "invalid_request":
        # `q` is what the reader typed to search for. Any other parameter came from a link.
        field, _, fault = text.partition(": ")
        text = f"The search cannot be made: {fault}" if field == "q" else _BAD_ADDRESS
    return _TITLES.get(refusal.status, "This page cannot be shown"), text
