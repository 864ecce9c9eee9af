# /// script
# requires-python = ">=3.11"
# dependencies = ["av", "huggingface-hub", "onnxruntime", "pillow>=10.1", "scikit-image"]
# ///
"""Make the demo's videos from the sample's script.json: `uv run scripts/make_sample.py`.

The `espeak-ng` program must be on PATH. It spells the words as phonemes for the voice.
"""

import json
import re
import subprocess
from pathlib import Path

import av
import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from skimage import data, transform

Array = NDArray[np.float32]

SAMPLE = Path(__file__).parents[1] / "libs/client/vivavoce/sample"
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
SAMPLE_RATE = 22050
# Piper's noise, slowness and rhythm noise. Less noise than its default keeps the words clear.
VOICE_SCALES = (0.5, 1.05, 0.5)
LEAD_SECONDS = 0.6
PAUSE_SECONDS = 1.2
FILLER_GAP_SECONDS = 0.25

WIDTH, HEIGHT, FPS = 640, 360, 25
# Places in the 512-pixel portrait, as (x, y).
CROP_LEFT, CROP_WIDTH = 10, 448
HEAD, NOSE, EYES = (226, 100), (225, 122), ((203, 101), (248, 103))
BLINK_EVERY_SECONDS, BLINK_SECONDS = 3.7, 0.32
NOD_SECONDS, NOD_RADIANS = 1.4, 0.3


class Voice:
    """A Piper voice, run directly on ONNX Runtime."""

    def __init__(self) -> None:
        onnxruntime.set_seed(0)
        self._model = onnxruntime.InferenceSession(hf_hub_download("rhasspy/piper-voices", VOICE))
        config = Path(hf_hub_download("rhasspy/piper-voices", f"{VOICE}.json"))
        self._ids = json.loads(config.read_bytes())["phoneme_id_map"]

    def read(self, text: str) -> tuple[Array, float]:
        """The sound of the text, and the second at which its first sentence ends."""
        first, *rest = [self._sentence(sentence) for sentence in re.split(r"(?<=\.) ", text)]
        parts = [silence(LEAD_SECONDS), first]
        for sentence in rest:
            parts += [silence(PAUSE_SECONDS), sentence]
        sound = np.concatenate([*parts, silence(LEAD_SECONDS)])
        return sound * (0.7 / np.abs(sound).max()), LEAD_SECONDS + len(first) / SAMPLE_RATE

    def _sentence(self, sentence: str) -> Array:
        # The voice would run a filler into the next word, where a person stops after it.
        first, *rest = re.split(r"(?<=\b[Uu][mh],) ", sentence)
        parts = [self._say(first)]
        for phrase in rest:
            parts += [silence(FILLER_GAP_SECONDS), self._say(phrase)]
        return np.concatenate(parts)

    def _say(self, phrase: str) -> Array:
        clauses = re.findall(r"([^,.]+)([,.])", phrase)
        spelled = " ".join(phonemes(words) + mark for words, mark in clauses)
        ids = [i for symbol in f"^{spelled}" for i in self._ids[symbol] + self._ids["_"]]
        ids += self._ids["$"]
        inputs = {
            "input": np.array([ids]),
            "input_lengths": np.array([len(ids)]),
            "scales": np.array(VOICE_SCALES, np.float32),
        }
        sound: Array = self._model.run(None, inputs)[0].ravel()
        return sound


def phonemes(words: str) -> str:
    command = ["espeak-ng", "-q", "--ipa", "-v", "en-us", words]
    return subprocess.check_output(command, encoding="utf-8").strip()


def silence(seconds: float) -> Array:
    return np.zeros(round(seconds * SAMPLE_RATE), np.float32)


class Portrait:
    """The photograph, warped so that the head sways and nods and the eyes blink."""

    def __init__(self) -> None:
        self._photo = np.moveaxis(data.astronaut().astype(np.float32), 2, 0)
        rows, columns = np.mgrid[:HEIGHT, :WIDTH].astype(np.float32) * (CROP_WIDTH / WIDTH)
        self._x, self._y = columns + CROP_LEFT, rows
        # Near parts travel further when a head turns, which is what reads as a turn.
        self._depth = (
            22 * self._bump(HEAD, 90, 100, power=3)
            + 28 * self._bump(NOSE, 45, 55)
            + 10 * self._bump(NOSE, 12, 16)
        )

    def frame(self, time: float, nod_at: float) -> Image.Image:
        nod = (time - nod_at) / NOD_SECONDS
        pitch = 0.02 * np.sin(1.3 * time)
        if 0 < nod < 1:
            pitch += NOD_RADIANS * np.sin(2 * np.pi * nod) ** 2
        x = self._x - self._depth * 0.06 * np.sin(0.8 * time + nod_at)
        y = self._y - self._depth * pitch
        blink = (time + 1.5) % BLINK_EVERY_SECONDS / BLINK_SECONDS
        if blink < 1:
            for eye in EYES:
                y = lower_eyelid(x, y, eye, closed=min(1, 1.3 * np.sin(np.pi * blink)))
        places = np.array([y, x])
        planes = [transform.warp(plane, places, order=1, mode="edge") for plane in self._photo]
        return Image.fromarray(np.dstack(planes).astype(np.uint8))

    def _bump(self, centre: tuple[int, int], width: float, height: float, power: int = 1) -> Array:
        distance = ((self._x - centre[0]) / width) ** 2 + ((self._y - centre[1]) / height) ** 2
        bump: Array = np.exp(-(distance**power))
        return bump


def lower_eyelid(x: Array, y: Array, eye: tuple[int, int], closed: float) -> Array:
    """Stretch the skin above the lashes down over the eye; returns the rows to sample."""
    opening = np.clip(1 - ((x - eye[0]) / 12) ** 2, 0, None)
    lashes, bottom, top = eye[1] - 4.2 * opening, eye[1] + 4.5 * opening, eye[1] - 8
    lowered = lashes + closed * (bottom - lashes - opening)
    lid = top + (y - top) * (lashes - top) / (lowered - top)
    y_on_lid = np.where((y > top) & (y <= lowered), lid, y)
    return np.where((y > lowered) & (y < lowered + opening), lashes + y - lowered, y_on_lid)


def label(picture: Image.Image) -> Image.Image:
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(15)
    # At the top, where a player's controls cannot cover it.
    right = WIDTH - 12
    title, detail = "SYNTHETIC", "still photo, computer voice"
    left = right - draw.textlength(detail, font) - 20
    draw.rounded_rectangle((left, 12, right, 68), radius=6, fill="#14181f")
    draw.text((left + 10, 17), title, "#ffd34d", ImageFont.load_default(22), stroke_width=0.5)
    draw.text((left + 10, 44), detail, "white", font)
    return picture


def write_video(path: Path, portrait: Portrait, sound: Array, nod_at: float) -> None:
    """H.264 and AAC with the index first, which every browser plays."""
    with av.open(path, "w", options={"movflags": "faststart"}) as file:
        video = file.add_stream("libx264", FPS, {"crf": "27", "g": str(5 * FPS)})
        video.width, video.height = WIDTH, HEIGHT
        audio = file.add_stream("aac", SAMPLE_RATE, layout="mono", bit_rate=48_000)
        for index in range(round(len(sound) / SAMPLE_RATE * FPS)):
            picture = label(portrait.frame(index / FPS, nod_at))
            frame = av.VideoFrame.from_image(picture)  # type: ignore[no-untyped-call]
            file.mux(video.encode(frame))
        samples = av.AudioFrame.from_ndarray(sound[None], format="fltp", layout="mono")
        samples.sample_rate, samples.pts = SAMPLE_RATE, 0
        file.mux([*audio.encode(samples), *audio.encode(), *video.encode()])


def main() -> None:
    voice, portrait = Voice(), Portrait()
    for answer in json.loads((SAMPLE / "script.json").read_bytes()):
        path = SAMPLE / answer["file"]
        write_video(path, portrait, *voice.read(answer["text"]))
        print(f"{path.name}: {path.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
