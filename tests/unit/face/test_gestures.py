import numpy as np
import pytest

from tests.unit.face.signals import SMILE, during, events, resting, swinging, without_face
from vivavoce_face.result import summarise


def test_a_held_smile_is_one_event():
    assert events(during(resting(), 2, 5, **SMILE), "smile") == [(2, 5)]


def test_a_smile_held_throughout_is_not_taken_for_the_resting_face():
    assert events(during(resting(), 0, 10, **SMILE), "smile") == [(0, 10)]


def test_syllables_that_spread_the_lips_are_no_smile():
    signals = resting()
    for start in np.arange(1, 8, 0.6):
        during(signals, start, start + 0.27, **SMILE)
    assert events(signals, "smile") == []


@pytest.mark.parametrize(("shape", "expected"), [(0.34, [(2, 2.8)]), (0.2, [])])
def test_jitter_does_not_break_a_smiles_hold_but_a_rounded_vowel_does(shape, expected):
    signals = during(
        during(resting(smile=0), 2, 2.8, **SMILE | {"smile": 0.6}), 2.33, 2.53, smile=shape - 0.6
    )
    assert events(signals, "smile") == expected


def test_a_smile_outlasts_a_word_but_not_the_loss_of_the_face():
    broken = during(during(resting(), 2, 4, **SMILE), 4.4, 6, **SMILE)
    assert events(broken, "smile") == [(2, 6)]
    assert events(without_face(broken, 4, 4.4), "smile") == [(2, 4), (4.4, 6)]


@pytest.mark.parametrize(("gap", "count"), [(7 / 15, 1), (8 / 15, 2)])
def test_a_break_of_over_half_a_second_parts_two_smiles(gap, count):
    signals = during(during(resting(), 2, 4, **SMILE), 4 + gap, 6, **SMILE)
    assert len(events(signals, "smile")) == count


@pytest.mark.parametrize(("hertz", "cycles"), [(1, 1), (2, 1), (3, 4)])
def test_nodding_is_one_nod(hertz, cycles):
    signals = swinging(resting(), "pitch", 4, -9, hertz, cycles)
    [span] = events(signals, "nod")
    assert span == pytest.approx((4, 4 + cycles / hertz), abs=0.2)
    assert events(signals, "head_shake") == []


def test_a_shake_is_no_nod():
    signals = swinging(swinging(resting(), "yaw", 4, 16, 2, 3), "pitch", 4, -6, 2, 3)
    [span] = events(signals, "head_shake")
    assert span == pytest.approx((4, 5.5), abs=0.2)
    assert events(signals, "nod") == []


@pytest.mark.parametrize(
    "signals",
    [
        pytest.param(during(resting(), 4, 5, pitch=-15), id="reading notes"),
        pytest.param(swinging(resting(), "pitch", 2, -12, 0.3, 2), id="rocking slowly"),
        pytest.param(swinging(resting(), "pitch", 4, 9, 2, 1), id="raising the chin"),
        pytest.param(swinging(resting(), "yaw", 4, 25, 1.5, 1), id="one glance aside"),
        pytest.param(swinging(resting(), "pitch", 2, -3, 2, 10), id="jitter"),
        pytest.param(during(resting(), 4, 4.13, pitch=-7), id="a slip of the mesh"),
    ],
)
def test_other_head_movements_are_neither(signals):
    assert events(signals, "nod") == events(signals, "head_shake") == []


def test_a_hand_gestures_when_it_moves_and_not_when_it_rests():
    signals = during(during(resting(hand_speed=0.3), 3, 4, hand_speed=2), 4.6, 5, hand_speed=2)
    assert events(during(signals, 8, 8.2, hand_speed=5), "hand_gesture") == [(2.6, 5)]


def test_a_swing_while_the_camera_is_knocked_is_no_nod_but_a_later_one_is():
    signals = swinging(swinging(resting(), "pitch", 2, -9, 2, 1), "pitch", 7, -9, 2, 1)
    [span] = events(during(signals, 1.8, 2.8, camera_speed=0.3), "nod")
    assert span == pytest.approx((7, 7.5), abs=0.2)


SLIGHT = {"smile": 0.45, "corners_below_nose": -0.005}


def test_a_slight_smile_with_relaxed_brows_is_found_but_not_called_happy():
    signals = during(resting(), 3, 6, **SLIGHT)
    assert events(signals, "smile") == [(3, 6)]
    assert summarise(signals, expressions=True).expressions.shares["happy"] == 0


@pytest.mark.parametrize(
    "look",
    [
        pytest.param({"corners_below_nose": 0}, id="the corners do not rise"),
        pytest.param({"brows_down": 0.7}, id="the brows come down"),
        pytest.param(SLIGHT | {"brows_down": 0.3}, id="slight, with lowered brows"),
        pytest.param(SLIGHT | {"inner_brows_up": 0.2, "outer_brows_up": 0.2}, id="slight, in fear"),
    ],
)
def test_a_grimace_is_no_smile(look):
    signals = during(resting(), 3, 6, **SMILE | look)
    assert events(signals, "smile") == []
    assert summarise(signals).timeline[4].smile is None


def test_someone_whose_brows_rest_low_can_smile():
    assert events(during(resting(brows_down=0.75), 3, 6, **SMILE), "smile") == [(3, 6)]


SHUT_EYES = {"opening": -0.29}


@pytest.mark.parametrize(
    "look",
    [
        pytest.param(SHUT_EYES, id="eyes and lips shut"),
        pytest.param(SHUT_EYES | {"lip_gap": 0.15}, id="eyes shut and mouth open"),
        pytest.param({"inner_brows_up": 0.5}, id="oblique brows"),
    ],
)
def test_crying_is_no_smile(look):
    signals = during(resting(), 3, 6, **SMILE, **look)
    assert events(signals, "smile") == []
    assert summarise(signals).timeline[4].smile is None


@pytest.mark.parametrize(
    "look",
    [
        pytest.param(SHUT_EYES, id="laughing"),
        pytest.param({"inner_brows_up": 0.6, "outer_brows_up": 0.5}, id="raised brows"),
    ],
)
def test_a_smile_goes_on_through_what_crying_shares_with_it(look):
    signals = during(during(resting(), 2, 6, **SMILE, lip_gap=0.15), 3, 6, **look)
    assert events(signals, "smile") == [(2, 6)]


def test_a_movement_that_only_just_counts_is_borderline():
    def borderline(signals):
        return [event.borderline for event in summarise(signals).events]

    def dip(degrees):
        signals = resting()
        signals["pitch"][30:37] -= degrees * np.array([0, 0.33, 0.67, 1, 0.67, 0.33, 0])
        return signals

    assert [borderline(dip(degrees)) for degrees in (5.5, 7, 9)] == [[], [True], [False]]
    assert borderline(during(resting(), 2, 2.55, **SMILE)) == [True]
    assert borderline(during(resting(), 2, 4, **SMILE)) == [False]
