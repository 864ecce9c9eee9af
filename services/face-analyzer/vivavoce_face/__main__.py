"""`python -m vivavoce_face` runs one worker."""

from vivavoce_common.analyzer import run


def main() -> None:
    run(
        "vivavoce_face.analyzer:FaceAnalyzer",
        name="face",
        checker="vivavoce_face.checker:FaceChecker",
    )


if __name__ == "__main__":
    main()
