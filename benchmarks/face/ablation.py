"""What each group of tuned rules is worth: `python -m benchmarks.face.ablation [RULE...]`.

Each group is switched off in turn, and the scorecard is replayed from its cached signals. The rows
that change are printed. A rule that changes none, and that `benchmarks.damage` and the scenes of
`tests/integration/face` do not miss, should be deleted.
"""

import math
import sys
from typing import Any
from unittest.mock import patch

from benchmarks.scorecard import face
from benchmarks.scorecard.card import Cache, print_changes

OFF: dict[str, tuple[str, dict[str, Any]]] = {
    "corner_rise": ("events.smiles", {"CORNER_RISE": -math.inf}),
    "frown": ("events.smiles", {"FROWN": math.inf}),
    "knit_brows": ("events.smiles", {"KNIT_BROWS": math.inf}),
    "smile_hold": ("events.smiles", {"HOLDING": 0.5}),
    "lens_error": ("events.eyes", {"ERROR_DEGREES": 0}),
    "swing_time": ("events.gestures", {"SWING_SECONDS": 10}),
    "gesture_time": ("events.gestures", {"GESTURE_SECONDS": 0}),
    "far_turn": ("events.expressions", {"MAX_TURN_DEGREES": math.inf}),
    "lip_redness": ("quality.occlusion", {"MIN_LIP_REDNESS": -math.inf}),
    "cheek_tint": ("quality.occlusion", {"MAX_CHEEK_TINT": math.inf}),
    "lip_contrast": ("quality.occlusion", {"MIN_LIP_CONTRAST": 0}),
    "eye_light": ("quality.occlusion", {"MIN_EYE_LIGHT": 0}),
    "iris_contrast": ("quality.occlusion", {"MIN_IRIS_CONTRAST": 0}),
}
"""Each group's module, and the values with which its rules never apply."""


def main():
    cache = Cache("face")
    usual = list(face.score(cache))
    for name in sys.argv[1:] or OFF:
        module, values = OFF[name]
        with patch.multiple(f"vivavoce_face.{module}", **values):
            print_changes(name, usual, face.score(cache))


if __name__ == "__main__":
    main()
