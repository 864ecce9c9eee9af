"""The playback worker: makes a copy that browsers play, where one is needed, and a poster."""
