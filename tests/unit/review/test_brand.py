"""A customer's brand on the page."""

import re
from itertools import product

import pytest

from vivavoce_common.review import CONTENT_SECURITY_POLICY, DESIGN_TOKENS
from vivavoce_common.review.brand import Brand, Rgb
from vivavoce_common.review.page import content_security_policy


def colours(css, scheme):
    found = re.findall(r"--([\w-]+): ?#(\w+)", css.split("@media")[scheme])
    return {name: Rgb.parse("".join(c * (6 // len(v)) for c in v)) for name, v in found}


def test_contrast_is_the_ratio_that_wcag_defines():
    white = Rgb.parse("#ffffff")
    assert white.contrast(Rgb(0, 0, 0)) == pytest.approx(21)
    assert Rgb.parse("#767676").contrast(white) == pytest.approx(4.54, abs=0.01)


@pytest.mark.parametrize("scheme", [0, 1], ids=["light", "dark"])
def test_any_colour_gives_readable_text(scheme):
    tokens = colours(DESIGN_TOKENS, scheme)
    pairs = [("accent", b) for b in ("page", "surface", "sunken", "accent-tint", "on-accent")]
    for levels in product(range(0, 256, 51), repeat=3):
        used = tokens | colours(Brand(color=str(Rgb(*levels))).style, scheme)
        for text, background in [*pairs, ("text", "accent-tint")]:
            assert used[text].contrast(used[background]) >= 4.5, (levels, text, background)


def test_readable_colour_is_used_as_it_is():
    assert str(colours(Brand(color="#003366").style, 0)["accent"]) == "#003366"


def test_policy_opens_to_the_logos_site_alone_and_only_for_images():
    policy = content_security_policy(Brand(logo_url="https://cdn.example:8443/a b;.png"))
    assert policy == CONTENT_SECURITY_POLICY.replace("data:", "data: https://cdn.example:8443")
