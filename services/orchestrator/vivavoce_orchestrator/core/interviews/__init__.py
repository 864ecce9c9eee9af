"""Interviews: submit, plan, advance, change and read them, with their media and events."""
