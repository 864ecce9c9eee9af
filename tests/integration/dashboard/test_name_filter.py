"""The list's filter finds names as people type them. The API's filters stay exact."""

import re
import unicodedata

from tests.support.api import ok
from tests.support.dashboard import signed_in
from vivavoce_orchestrator.dashboard.formats import short
from vivavoce_orchestrator.dashboard.pages import PAGE_ROWS

AYSE = "Ayşe Yılmaz"
DECOMPOSED = unicodedata.normalize("NFD", "İrem Çağlar")
TYPED = {
    AYSE: ["AYŞE YILMAZ", "ayse yilmaz", "YİLMAZ", "  yilm  ayş ", "application-20"],
    DECOMPOSED: ["irem caglar", "İrem Çağlar"],
    "Jürgen Strauß": ["strauss", "STRAUß"],
    "Łukasz Søren": ["lukasz soren"],
    "Ирина 김민수 ｹﾞﾝ 𠮷": ["ИРИНА", "민수", "𠮷"],
    "a.b+c (x) [^y]\\": ["a.b+c (x)", "[^y]\\"],
    "...": ["..."],
    "e" * 256: ["e" * 256],
}


async def listed(visitor, text, **filters):
    page = await visitor.get("/dashboard/interviews", params={"q": text, **filters})
    assert page.status_code == 200, text
    return re.findall(r'<tr id="(int_\w+)"', page.text)


async def test_name_is_found_in_any_case_in_part_and_without_its_letters(system):
    api, visitor = system.api, await signed_in(system, system.api)
    await (await system.tenant("rival")).submit([], open=True, candidateId=AYSE)
    ids = {}
    for name in TYPED:
        reference = "Application-204" if name == AYSE else None
        ids[name] = (await api.submit([], open=True, candidateId=name, externalId=reference))["id"]

    for name, spellings in TYPED.items():
        for typed in (name, *spellings):
            assert await listed(visitor, typed) == [ids[name]], typed
    for typed in (ids[AYSE], short(ids[AYSE]), short(ids[AYSE]).upper(), ids[AYSE][4:14]):
        assert await listed(visitor, typed) == [ids[AYSE]], typed
    for typed in ("ayse kaya", ".*", "a.b.c", "\0", "int_"):
        assert await listed(visitor, typed) == [], typed
    assert await listed(visitor, "ayse", status="failed") == []

    for typed, count in {AYSE: 1, "ayşe yılmaz": 0, "Ayşe": 0}.items():
        found = ok(await api.get("/api/v1/interviews", params={"candidateId": typed}))
        assert len(found["items"]) == count


async def test_exact_name_comes_before_those_that_contain_it(system):
    exact = await system.api.submit([], open=True, candidateId="c-1")
    for number in range(PAGE_ROWS):
        await system.api.submit([], open=True, candidateId=f"c-1{number}")

    assert (await listed(await signed_in(system, system.api), "c-1"))[0] == exact["id"]
