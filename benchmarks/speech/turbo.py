"""`python -m benchmarks.speech.turbo`: the worker on Turkish's model, beside faster-whisper on it.

No real Turkish with a transcript could be had, so espeak-ng speaks the Turkish answer, which is
good for cost alone. The errors are counted on real German.
"""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.speech import peer, scoring
from benchmarks.speech.answers import Clip, clips
from benchmarks.speech.memory import shared_megabytes
from benchmarks.speech.worker import speech_worker
from benchmarks.usage import peak_megabytes
from tests.support.sounds import RATE, read, silence, write
from vivavoce_speech.settings import TURBO

_TURKISH = [
    "Geçen yıl küçük bir ekiple ödeme sistemimizi yeniden yazdık.",
    "Bu iş, eee, yaklaşık altı ay sürdü ve iki hafta erken bitirdik.",
    "Önce müşterilerimizi dinledim, sonra verilere birlikte baktık.",
    "Zor sorunları çözmeyi seviyorum, çünkü her gün yeni bir şey öğreniyorum.",
    "Üniversitede bilgisayar mühendisliği okudum.",
    "Mezun olduktan sonra, ııı, bir bankada çalışmaya başladım.",
    "Orada en çok veri tabanlarıyla ilgilendim.",
    "Bir arkadaşımla anlaşamadığımda önce onu anlamaya çalışırım.",
    "Bu şirkette daha büyük ürünler geliştirmek istiyorum.",
    "Beş yıl içinde bir ekibi yönetmek istiyorum.",
]


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        turkish = [spoken(text, folder / f"{at}.wav") for at, text in enumerate(_TURKISH)]
        answers = {
            "tr": joined(turkish, folder / "tr.wav"),
            "de": joined(clips("de"), folder / "de.wav"),
        }
        with speech_worker(TURBO) as worker:
            ours = [worker.analyze(clip.path, language) for language, clip in answers.items()]
            peak, shared = peak_megabytes(worker.processes), shared_megabytes(worker.processes)
        print(f"Peak {peak} MB, {shared} MB of it in weights that workers share", flush=True)
        theirs = peer.transcribe(TURBO, answers.values(), word_timestamps=True)
    for (language, clip), (result, used), run in zip(answers.items(), ours, theirs, strict=True):
        errors = (
            scoring.word_error_rate([clip.reference], [t]) for t in (result.text, run["text"])
        )
        print(
            f"{language}, {clip.seconds:.0f} s: {used / clip.seconds:.2f} CPU-s per s against",
            f"{run['cpuSeconds'] / clip.seconds:.2f}, {run['cpuSeconds'] / used:.1f} times less;",
            "WER {:.1f}% against {:.1f}%;".format(*errors),
            f"{len(result.fillers)} fillers; flags {result.flags}",
        )


def spoken(text, path):
    subprocess.run(["espeak-ng", "-v", "tr", "-s", "150", "-w", path, text], check=True)
    return Clip(path, text, len(read(path)) / RATE)


def joined(parts, path):
    sound = np.concatenate([piece for part in parts for piece in (read(part.path), silence(0.7))])
    return Clip(write(path, sound), " ".join(part.reference for part in parts), len(sound) / RATE)


if __name__ == "__main__":
    main()
