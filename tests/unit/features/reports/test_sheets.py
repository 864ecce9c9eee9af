import csv
import json
from datetime import UTC, datetime

import openpyxl
import pytest

from vivavoce_orchestrator.features.reports import sheets

TEXTS = ["İğne şöyle", "=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1", "a;=1", 'a"\n=1']
TIME = datetime(2027, 1, 2, 3, 4, 5, tzinfo=UTC)


def written(tmp_path, kind, texts=TEXTS):
    path = tmp_path / f"report.{kind}"
    with sheets.open_sheet(path, kind, ["text", "number", "time", "absent"]) as write:
        for text in texts:
            write({"text": text, "number": -1.5, "time": TIME})
    return path


@pytest.mark.parametrize("separator", [",", ";"])
def test_no_csv_cell_starts_like_a_formula_whichever_separator_excel_takes(tmp_path, separator):
    with written(tmp_path, "csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=separator) for cell in row]
    assert [c for c in cells if c != "-1.5" and c.lstrip().startswith(("=", "+", "-", "@"))] == []


def test_csv_tells_excel_that_it_is_utf_8_and_keeps_numbers_numbers(tmp_path):
    lines = written(tmp_path, "csv").read_text().splitlines()
    assert lines[:2] == [
        '\ufeff"text","number","time","absent"',
        '"İğne şöyle",-1.5,"2027-01-02T03:04:05Z",""',
    ]


def test_xlsx_cells_keep_their_types(tmp_path):
    texts = ["İğne şöyle", "=1+1", "{=1}", "https://example.com", "007"]
    rows = list(openpyxl.load_workbook(written(tmp_path, "xlsx", texts)).active)[1:]
    assert [(row[0].value, row[0].data_type, row[0].hyperlink) for row in rows] == [
        (text, "s", None) for text in texts
    ]
    assert [cell.value for cell in rows[0][1:]] == [-1.5, TIME.replace(tzinfo=None), None]


def test_xlsx_goes_on_in_a_new_sheet_when_one_is_full(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "_XLSX_ROWS", 2)
    book = openpyxl.load_workbook(written(tmp_path, "xlsx", list("abc")))
    assert [[row[0].value for row in sheet] for sheet in book] == [["text", *"ab"], ["text", "c"]]


@pytest.mark.parametrize("texts", [TEXTS, []])
def test_json_holds_the_texts_unchanged(tmp_path, texts):
    rows = json.loads(written(tmp_path, "json", texts).read_bytes())
    assert [row["text"] for row in rows] == texts
