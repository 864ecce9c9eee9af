"""What devices and networks do to a recording. Each damage changes a `Draft` at one stage."""

import io
from dataclasses import dataclass, field, replace
from itertools import pairwise

import av
import cv2
import numpy as np

from tests.damage import clips
from tests.damage.clips import CONTAINERS, KEYFRAME_SECONDS, Clip, Container
from tests.support import sounds

KINDS = ("video", "audio")


@dataclass
class Truth:
    """What was done, as far as the law must know it."""

    lost: dict = field(default_factory=lambda: {kind: [] for kind in KINDS})
    """By stream, the stretches that were taken away."""
    spoiled: dict = field(default_factory=lambda: {kind: [] for kind in KINDS})
    """And those around them that may not be decodable."""
    mirrored: bool = False
    rotated: bool = False
    cut: bool = False

    def lose(self, kind, start, end, before=0.0, after=0.0):
        self.lost[kind].append((start, end))
        self.spoiled[kind].append((start - before, end + after))


@dataclass
class Draft:
    """A recording on its way from the scene, through packets, to stored bytes."""

    clip: Clip
    container: Container
    seconds: float
    truth: Truth = field(default_factory=Truth)
    tracks: list = field(default_factory=list)
    seam: float | None = None
    data: bytes = b""

    def edit_packets(self, edit, kinds=KINDS):
        self.tracks = [
            replace(track, packets=edit(track.packets)) if track.kind in kinds else track
            for track in self.tracks
        ]


DAMAGES = {"scene": {}, "packets": {}, "bytes": {}}


def damage(stage):
    return lambda function: DAMAGES[stage].setdefault(function.__name__, function)


def spoil(clip, container, names, chance, path):
    """Store the clip with the named damages. Gives the truth about them."""
    draft = Draft(clip, CONTAINERS[container], len(clip.sound) / sounds.RATE)

    def apply(stage):
        for name, function in DAMAGES[stage].items():
            if name in names:
                function(draft, chance)

    apply("scene")
    codecs = draft.container.video, draft.container.audio
    draft.tracks = list(clips.tracks_of(clip, *codecs))
    if draft.clip.pictures is not clip.pictures:
        draft.tracks[0] = clips.encode_pictures(draft.clip.pictures, codecs[0])
    if draft.clip.sound is not clip.sound:
        draft.tracks[1] = clips.encode_sound(draft.clip.sound, codecs[1])
    apply("packets")
    draft.data = b"".join(clips.mux(t, draft.container, path).read_bytes() for t in _takes(draft))
    apply("bytes")
    path.write_bytes(draft.data)
    return draft.truth


def _takes(draft):
    if draft.seam is None:
        return [draft.tracks]
    start = min(track.packets[0].shown for track in draft.tracks if track.kind == "video")
    seam = start + draft.seam - 0.001
    first = [replace(t, packets=[p for p in t.packets if p.shown < seam]) for t in draft.tracks]
    second = [
        replace(t, packets=[p.moved(-draft.seam) for p in t.packets if p.shown >= seam])
        for t in draft.tracks
    ]
    return [first, second]


def _stretch(draft, chance, shortest=0.3, longest=2.5):
    length = chance.uniform(shortest, longest)
    start = chance.uniform(0.6, draft.seconds - length - 0.6)
    return start, start + length


def _keep_pictures(draft, start, end):
    kept = [(time, planes) for time, planes in draft.clip.pictures if not start <= time < end]
    draft.clip = replace(draft.clip, pictures=kept)
    draft.truth.lose("video", start, end)


@damage("scene")
def mirror(draft, _chance):
    draft.clip = draft.clip.with_planes(lambda planes: [plane[:, ::-1] for plane in planes])
    draft.truth.mirrored = True


@damage("scene")
def rotate(draft, chance):
    turns = chance.randint(1, 3)
    draft.clip = draft.clip.with_planes(lambda planes: [np.rot90(p, turns) for p in planes])
    draft.truth.rotated = True


@damage("scene")
def scale(draft, chance):
    factor = chance.choice([0.3, 0.5, 0.75, 1.5])
    size = np.round(np.array(draft.clip.pictures[0][1][0].shape[::-1]) * factor / 8).astype(int) * 8

    def resize(planes):
        sizes = (size, size // 2, size // 2)
        return [
            cv2.resize(np.ascontiguousarray(plane), tuple(to), interpolation=cv2.INTER_AREA)
            for plane, to in zip(planes, sizes, strict=True)
        ]

    draft.clip = draft.clip.with_planes(resize)


@damage("scene")
def dim(draft, chance):
    share = chance.uniform(0.15, 0.7)
    tables = [
        (black + (np.arange(256) - black) * share).astype(np.uint8) for black in (16, 128, 128)
    ]
    draft.clip = draft.clip.with_planes(
        lambda planes: [table[plane] for table, plane in zip(tables, planes, strict=True)]
    )


@damage("scene")
def grain(draft, chance):
    """A sensor's noise."""
    rows, columns = draft.clip.pictures[0][1][0].shape
    source = np.random.default_rng(chance.getrandbits(32))
    noise = source.normal(0, chance.uniform(2, 10), (2 * rows, 2 * columns)).astype(np.int16)

    def add(planes):
        top, left = source.integers(rows), source.integers(columns)
        luma = planes[0] + noise[top : top + rows, left : left + columns]
        return [luma.clip(0, 255).astype(np.uint8), *planes[1:]]

    draft.clip = draft.clip.with_planes(add)


@damage("scene")
def hiss(draft, chance):
    """Noise from 30 to 5 dB under the level of the whole sound, which may drown a soft voice."""
    level = draft.clip.sound.std() * 10 ** (-chance.uniform(5, 30) / 20)
    noise = sounds.noise(draft.seconds, level, slope=chance.choice([0, 0.5]))
    draft.clip = replace(draft.clip, sound=draft.clip.sound + noise)


@damage("scene")
def freeze(draft, chance):
    start, end = _stretch(draft, chance, 0.6, 3)
    held = next(planes for time, planes in draft.clip.pictures if time >= start)
    pictures = [(t, held if start <= t < end else planes) for t, planes in draft.clip.pictures]
    draft.clip = replace(draft.clip, pictures=pictures)
    draft.truth.lose("video", start, end)


@damage("scene")
def stall(draft, chance):
    """The camera sends nothing for a while."""
    _keep_pictures(draft, *_stretch(draft, chance))


@damage("scene")
def late_camera(draft, chance):
    _keep_pictures(draft, 0, chance.uniform(0.5, 2.5))


@damage("scene")
def camera_ends(draft, chance):
    _keep_pictures(draft, draft.seconds - chance.uniform(0.5, 2.5), draft.seconds)


@damage("packets")
def drop_packets(draft, chance):
    start, end = _stretch(draft, chance, 0.1)
    kinds = chance.choice([KINDS, ["video"], ["audio"]])
    draft.edit_packets(lambda packets: [p for p in packets if not start <= p.shown < end], kinds)
    for kind in kinds:
        draft.truth.lose(kind, start, end, 0.2, KEYFRAME_SECONDS if kind == "video" else 0)


@damage("packets")
def sound_ends(draft, chance):
    end = draft.seconds - chance.uniform(0.5, 2.5)
    draft.edit_packets(lambda packets: [p for p in packets if p.shown < end], ["audio"])
    draft.truth.lose("audio", end, draft.seconds)


@damage("packets")
def repeat_packets(draft, chance):
    """Only Matroska and WebM will store two packets with one timestamp."""
    if draft.container.format not in ("matroska", "webm"):
        draft.container = CONTAINERS["mkv"]
    draft.edit_packets(lambda ps: [p for p in ps for _ in range(1 + (chance.random() < 0.1))])


@damage("packets")
def second_track(draft, chance):
    """The microphone comes after a track of silence, hum or noise."""
    seconds = draft.seconds
    other = chance.choice(
        [sounds.silence(seconds), sounds.tone(50, seconds), sounds.noise(seconds)]
    )
    track = clips.encode_sound(other, draft.container.audio)
    times = {packet.shown for packet in draft.tracks[1].packets}
    draft.tracks.insert(1, replace(track, packets=[p for p in track.packets if p.shown in times]))


@damage("packets")
def remux(draft, chance):
    same = [c for c in CONTAINERS.values() if c.video == draft.container.video]
    if not any(a.decoded == b.decoded for t in draft.tracks for a, b in pairwise(t.packets)):
        draft.container = chance.choice([c for c in same if c != draft.container])


@damage("packets")
def shift_clock(draft, chance):
    """The last offset makes MPEG-TS's clock wrap around midway."""
    offset = chance.choice([chance.uniform(1, 60), chance.uniform(3600, 40_000), 2**33 / 9e4 - 3])
    if draft.container.format == "mp4":
        offset %= 60
    draft.edit_packets(lambda packets: [packet.moved(offset) for packet in packets])


@damage("packets")
def two_takes(draft, chance):
    draft.seam = KEYFRAME_SECONDS * chance.randint(2, int(draft.seconds) - 2)


def _chunk(draft, chance):
    """Some bytes from the middle, and the times of the packets in them."""
    start = chance.uniform(0.25, 0.6)
    low, high = (int(len(draft.data) * at) for at in (start, start + chance.uniform(0.02, 0.25)))
    with av.open(io.BytesIO(draft.data)) as container:
        packets = [p for p in container.demux() if p.pts is not None]
        times = np.array([float(packet.pts * packet.time_base) for packet in packets])
        positions = np.array([packet.pos or -1 for packet in packets])
    inside = times[(positions >= positions[positions <= low].max()) & (positions < high)]
    return low, high, (inside.min() - times.min(), inside.max() - times.min())


def _spoil_around(draft, start, end):
    """A container is read on from its next cluster or fragment. An MP4's one index is not."""
    has_index = "faststart" in draft.container.options.values()
    for kind in KINDS:
        stop = draft.seconds if has_index else end + 2 * KEYFRAME_SECONDS
        draft.truth.spoiled[kind].append((start - KEYFRAME_SECONDS, stop))


@damage("bytes")
def lose_chunk(draft, chance):
    low, high, times = _chunk(draft, chance)
    draft.data = draft.data[:low] + draft.data[high:]
    _spoil_around(draft, *times)


@damage("bytes")
def repeat_chunk(draft, chance):
    low, high, times = _chunk(draft, chance)
    draft.data = draft.data[:high] + draft.data[low:]
    _spoil_around(draft, *times)


@damage("bytes")
def cut(draft, chance):
    draft.data = draft.data[: int(len(draft.data) * chance.uniform(0.55, 0.9))]
    draft.truth.cut = True
