"""Render the review page: one HTML document, with its styles and scripts inside."""

from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from vivavoce_common.contracts.interviews import InterviewResource
from vivavoce_common.review.answer import describe_answer
from vivavoce_common.review.notes import flag_notes
from vivavoce_common.review.results import count_of
from vivavoce_common.review.wording import clock, wording_for


def _static(*names: str) -> str:
    folder = files(__package__) / "static"
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)


def _hash_source(inlined: str) -> str:
    return f"'sha256-{b64encode(sha256(inlined.encode()).digest()).decode()}'"


DESIGN_TOKENS = _static("tokens.css")
"""CSS variables for colour, type and spacing, light and dark, for any page of the product."""

_STYLE = DESIGN_TOKENS + _static("page.css", "answer.css", "tracks.css")
_SCRIPT = _static("player.js", "keyboard.js", "transcript.js", "tracks.js", "page.js")

CONTENT_SECURITY_POLICY = (
    f"default-src 'none'; script-src {_hash_source(_SCRIPT)}; style-src {_hash_source(_STYLE)}; "
    "media-src *; img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'"
)
"""Lets only the page's own script and style run. Any site may embed the page."""

_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(clock=clock, count_of=count_of, flag_notes=flag_notes)


def render_review(
    interview: InterviewResource,
    video_urls: Mapping[str, str],
    language: str = "en",
    *,
    poster_urls: Mapping[str, str] | None = None,
    preparing_urls: Mapping[str, str] | None = None,
) -> str:
    """The page, in Turkish for a `tr` language tag and otherwise in English.

    `video_urls` maps a video's id to its URL, absolute or relative to the page. A video with no
    entry is shown without a player. A server of those URLs must honour `Range`.

    `preparing_urls` is for videos whose playable copy may still come. The page polls each for
    `{preparing, url, posterUrl}`. These, and posters that are not `data:`, are of its own origin.
    """
    say = wording_for(language)
    return _TEMPLATES.get_template("review.html").render(
        interview=interview,
        answers=[describe_answer(v, video_urls.get(v.id), say) for v in interview.videos],
        poster_urls=poster_urls or {},
        preparing_urls=preparing_urls or {},
        say=say,
        style=_STYLE,
        script=_SCRIPT,
        policy=CONTENT_SECURITY_POLICY,
    )
