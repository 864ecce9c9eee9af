"""Scoring a model on a folder of recordings and their transcripts."""
