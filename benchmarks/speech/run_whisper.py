"""run_whisper.py FOLDER OPTIONS VIDEO...: faster-whisper's transcripts and CPU time, as JSON.

Runs in the peers' environment, so it imports nothing of Vivavoce. Loading is not timed.
"""

import json
import sys
import time

from faster_whisper import WhisperModel


def transcribe(whisper, options, video):
    started = time.process_time()
    segments = list(whisper.transcribe(video, **options)[0])
    return {
        "cpuSeconds": time.process_time() - started,
        "text": "".join(segment.text for segment in segments),
    }


if __name__ == "__main__":
    # Its default of four threads costs more CPU on two cores, which would flatter us.
    model = WhisperModel(sys.argv[1], device="cpu", cpu_threads=1)
    options = json.loads(sys.argv[2])
    print(json.dumps([transcribe(model, options, video) for video in sys.argv[3:]]))
