"""`python -m vivavoce_playback` runs one worker."""

from vivavoce_common.analyzer import run
from vivavoce_common.contracts.playback import PLAYBACK


def main() -> None:
    run("vivavoce_playback.worker:PlaybackWorker", name=PLAYBACK)


if __name__ == "__main__":
    main()
