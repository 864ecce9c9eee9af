import pytest

from vivavoce_common.analyzer import Step
from vivavoce_speech.analyzer import SpeechAnalyzer


@pytest.fixture(scope="session")
def speech_analyzer():
    """Gives `analyze(path, language=None, vocabulary=())` under the given settings."""

    def start(**settings):
        with pytest.MonkeyPatch.context() as patch:
            for name, value in settings.items():
                patch.setenv(f"VIVAVOCE_{name.upper()}", str(value))
            analyzer = SpeechAnalyzer()
            analyzer.setup()
        return lambda path, language=None, vocabulary=(), **more: analyzer.analyze(
            Step(path, {"language": language, "vocabulary": list(vocabulary)}, **more)
        )

    return start


@pytest.fixture(scope="session")
def analyze(speech_analyzer):
    return speech_analyzer(speech_model="openai/whisper-base")


@pytest.fixture(scope="session")
def analyze_by_default(speech_analyzer):
    """With the default models, of which the tests need only Parakeet."""
    return speech_analyzer(speech_model="")
