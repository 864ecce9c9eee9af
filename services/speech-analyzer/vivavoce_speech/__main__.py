"""The speech analyzer as a service."""

from vivavoce_common.analyzer import run


def main() -> None:
    run(
        "vivavoce_speech.analyzer:SpeechAnalyzer",
        name="speech",
        checker="vivavoce_speech.checker:SpeechChecker",
    )


if __name__ == "__main__":
    main()
