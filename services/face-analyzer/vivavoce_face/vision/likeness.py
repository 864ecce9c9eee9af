"""How much a face has changed between two pictures, beyond what a camera does to a flat print.

A camera that moves, or a light that changes, shifts, turns, scales and brightens a print. All of
that is undone before the two are compared, and noise is what remains.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from vivavoce_face.vision.picture import Floats, Picture, Region

CROP_PIXELS, FACE_PIXELS = 48, 32
"""So coarse that noise averages out, while an eye still covers several pixels."""
_OVERSAMPLING = 2.5
_NOISE_BLUR, _SHADING_BLUR = 0.8, 5
"""In pixels. Finer detail is noise, and coarser detail is the fall of the light."""
_RIM_PIXELS = 3
_FACE = (slice((CROP_PIXELS - FACE_PIXELS) // 2, (CROP_PIXELS + FACE_PIXELS) // 2),) * 2
_INSIDE = (slice(_RIM_PIXELS, -_RIM_PIXELS),) * 2
_CONVERGED = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 1e-4)


@dataclass(frozen=True)
class Change:
    """Local differences, in standard deviations of the face's own detail."""

    peak: float
    """The largest inside the face."""
    rim: float
    """The largest along its edge, which anything that covers a print must cross."""
    typical: float
    """The median."""
    grain: float
    """The median of the finest differences. Noise raises it, and a movement hardly does."""

    @property
    def reaches_rim(self) -> bool:
        return self.rim >= self.peak / 2


UNLIKE = Change(peak=np.inf, rim=np.inf, typical=np.inf, grain=np.inf)


def snapshot(picture: Picture, crop: Region) -> Floats:
    """The detail of a face's crop, in a form that `compare` takes."""
    fine = picture.luma(crop, round(CROP_PIXELS * _OVERSAMPLING)).astype(np.float32)
    coarse = cv2.resize(fine, (CROP_PIXELS, CROP_PIXELS), interpolation=cv2.INTER_AREA)
    detail, shading = (cv2.GaussianBlur(coarse, (0, 0), by) for by in (_NOISE_BLUR, _SHADING_BLUR))
    return np.asarray(detail - shading, np.float32)


def compare(before: Floats, after: Floats) -> Change:
    """What differs once the later snapshot is laid over the earlier as well as it can be."""
    face = before[_FACE]
    *_, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(after, face, cv2.TM_CCOEFF_NORMED))
    guess = np.array([[1, 0, x], [0, 1, y]], np.float32)
    try:
        _, warp = cv2.findTransformECC(
            face, after, guess, cv2.MOTION_AFFINE, _CONVERGED, np.ones_like(after, np.uint8), 1
        )
    except cv2.error:  # Its way of saying that no warp fits.
        return UNLIKE
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    laid = cv2.warpAffine(after, warp, face.shape, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    difference = _standardised(np.asarray(laid, np.float32)) - _standardised(face)
    local = np.sqrt(abs(cv2.blur(difference**2, (3, 3))))
    typical, peak = float(np.median(local)), float(local[_INSIDE].max())
    local[_INSIDE] = 0
    grain = abs(difference - cv2.GaussianBlur(difference, (0, 0), _NOISE_BLUR))
    return Change(peak, float(local.max()), typical, float(np.median(grain)))


def _standardised(patch: Floats) -> Floats:
    return np.asarray((patch - patch.mean()) / (patch.std() + 1e-6))
