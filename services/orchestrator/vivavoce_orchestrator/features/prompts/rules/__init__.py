"""Pure rules over immutable records. The time is always an argument."""
