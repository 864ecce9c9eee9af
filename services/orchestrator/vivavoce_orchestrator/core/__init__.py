"""Jobs, interviews and tenants: what every feature is built on. It names no feature."""
