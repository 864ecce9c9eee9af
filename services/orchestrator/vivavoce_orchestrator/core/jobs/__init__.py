"""The job engine: states, retries, fair dispatch, and the callbacks of analyzers."""
