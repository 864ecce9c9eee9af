"""One folder for each thing built on the core. Each declares its parts as `FEATURE`."""
