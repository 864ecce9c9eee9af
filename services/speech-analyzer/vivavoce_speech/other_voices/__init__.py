"""Where someone other than the main speaker talks."""

from vivavoce_speech.other_voices.finder import OtherVoiceFinder, VoiceTracker
from vivavoce_speech.other_voices.segmentation import MODEL_NAME, segmentation_model

__all__ = ["MODEL_NAME", "OtherVoiceFinder", "VoiceTracker", "segmentation_model"]
