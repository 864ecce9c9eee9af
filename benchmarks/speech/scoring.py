"""Comparing a transcript with its reference. Ours and the peer's are treated alike."""

import re

import jiwer

_FILLER = re.compile(r"u+[hm]+|erm?|ah+|hm+|e{2,}|ı{2,}")
_SPELLINGS = {"yknow": "you know", "all right": "alright", "ß": "ss"}


def normalized(text):
    """Lower case with no punctuation, and every filler spelt alike."""
    text = re.sub("['’]", "", text.lower())
    for spelling, usual in _SPELLINGS.items():
        text = text.replace(spelling, usual)
    return ["uh" if _FILLER.fullmatch(word) else word for word in re.findall(r"\w+", text)]


def word_error_rate(references, transcripts):
    """In percent. Fillers are left out of both, so writing them earns nothing here."""
    said, written = (
        [" ".join(word for word in normalized(text) if word != "uh") for text in texts]
        for texts in (references, transcripts)
    )
    return 100 * jiwer.wer(said, written)


def fillers(references, transcripts):
    """How many were found in their place, how many were said, and how many were made up."""
    said, written = ([normalized(text) for text in texts] for texts in (references, transcripts))
    aligned = jiwer.process_words(list(map(" ".join, said)), list(map(" ".join, written)))
    found = sum(
        words[chunk.ref_start_idx : chunk.ref_end_idx].count("uh")
        for words, chunks in zip(said, aligned.alignments, strict=True)
        for chunk in chunks
        if chunk.type == "equal"
    )
    total, claimed = (sum(words.count("uh") for words in texts) for texts in (said, written))
    return found, total, claimed - found
