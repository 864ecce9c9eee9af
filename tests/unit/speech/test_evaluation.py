import unicodedata

import jiwer
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vivavoce_speech.evaluation.corpus import CorpusError, read_corpus
from vivavoce_speech.evaluation.scoring import Errors, count_errors


@pytest.mark.parametrize(
    ("language", "reference", "transcript"),
    [
        ("tr", "IŞIK İZMİR'DE", "Işık, İzmir’de."),
        ("tr", "ışık izmirde hala", unicodedata.normalize("NFD", "Işık İzmir'de hâlâ")),
        ("tr", "İzmir".lower(), "İzmir"),
        ("tr", "eee, on altı ay [gülüyor]", "Iıı, 16 ay."),
        ("tr", "yüzde yüz on, bin iki yüz elli", "%110, 1.250"),
        ("en", "I DON'T\r\nknow\xa0- um - well-known <unk>", "I don’t know. Well known!"),
        ("en", "twenty-five percent of two thousand one hundred ten", "25% of 2,110"),
        ("de", "STRASSE", "Straße"),
        ("zh", "我 喜欢 工作", "我喜欢工作。"),
    ],
)
def test_case_punctuation_fillers_and_digits_are_no_errors(language, reference, transcript):
    assert count_errors(reference, transcript, language).word_error_rate == 0


@pytest.mark.parametrize(
    ("language", "reference", "transcript"),
    [("tr", "SINIR", "sinir"), ("tr", "öl", "ol"), ("de", "um", "am"), ("hi", "किताब", "कुताब")],
)
def test_another_letter_is_another_word(language, reference, transcript):
    errors = count_errors(reference, transcript, language)
    assert (errors.words, errors.substitutions) == (1, 1)


@given(*[st.lists(st.sampled_from(["we", "did", "it", "well"]), min_size=1).map(" ".join)] * 2)
def test_word_error_rate_is_jiwers(reference, transcript):
    rate = count_errors(reference, transcript, "en").word_error_rate
    assert rate == pytest.approx(jiwer.wer(reference, transcript))


def test_rates_are_over_all_words_and_unknown_where_none_were_said():
    silent = count_errors("", "Thanks.", "en")
    assert silent.word_error_rate is None
    assert sum([silent, count_errors("a b c d", "a b c", "en")], Errors()).word_error_rate == 0.5


def filled(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def test_files_are_paired_as_people_name_them(tmp_path):
    names = {"Işık.MP4": "ışık.TXT", "a.wav": "a.wav.txt", "b.1.m4a": "b.1.txt.txt"}
    names["g/gün.ogg"] = unicodedata.normalize("NFD", "g/gün.txt")
    files = dict.fromkeys([*names, "._a.wav", "lone.mp3", "notes.txt", "Thumbs.db"], b"")
    filled(tmp_path, files | {text: name.encode("utf-8-sig") for name, text in names.items()})
    (tmp_path / "g" / "loop").symlink_to(tmp_path)
    corpus = read_corpus(tmp_path)
    assert [(str(each.recording), each.reference) for each in corpus.examples] == [
        (name, name) for name in names
    ]
    assert [each.group for each in corpus.examples] == [".", ".", ".", "g"]
    assert corpus.warnings == [
        "lone.mp3 has no lone.txt, and is left out.",
        "notes.txt has no recording, and is left out.",
    ]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.txt": "ışık".encode("cp1254")}, "a.txt is not UTF-8"),
        ({"a.txt": "yes".encode("utf-16")}, "a.txt is not UTF-8"),
        ({"a.txt": "yes".encode("utf-16-le")}, "a.txt is not UTF-8"),
        ({"a.txt": rb"{\rtf1\ansi yes}"}, "a.txt is rich text"),
        ({"a.txt": b"1\n00:00:01,000 --> 00:00:02,000\nyes"}, "a.txt holds subtitles"),
        ({"a.txt": b"yes", "a.wav.txt": b"no"}, "Both a.txt and a.wav.txt"),
        ({"a.docx": b""}, "no recording with a transcript.*\na.wav has no a.txt"),
    ],
)
def test_transcript_that_would_be_misread_is_refused_with_the_cause(tmp_path, files, cause):
    with pytest.raises(CorpusError, match=cause):
        read_corpus(filled(tmp_path, {"a.wav": b""} | files))
