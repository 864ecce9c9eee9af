"""Save a large file in ranges, so that memory stays flat and a retry repeats only one part."""

from dataclasses import replace
from http import HTTPStatus
from pathlib import Path
from urllib.parse import unquote
from uuid import uuid4

import httpx

from vivavoce.client.exchange import Call, Exchange

PART_BYTES = 16 * 2**20


def save_in_parts(call: Call, target: Path) -> Exchange[Path]:
    """Save the reply to `target`, or in it if it is a folder. The file appears only when whole."""
    draft = (target if target.is_dir() else target.parent) / f".{uuid4()}.part"
    same_file: dict[str, str] = {}
    try:
        with draft.open("wb") as file:
            while True:
                wanted = f"bytes={file.tell()}-{file.tell() + PART_BYTES - 1}"
                reply = yield replace(call, headers={"Range": wanted, **same_file})
                if reply.status_code != HTTPStatus.PARTIAL_CONTENT:
                    # The file was replaced meanwhile, and this is the whole of the new one.
                    file.seek(0)
                    file.truncate()
                    file.write(reply.content)
                    break
                file.write(reply.content)
                if file.tell() >= int(reply.headers["Content-Range"].rpartition("/")[2]):
                    break
                same_file = {"If-Range": reply.headers["ETag"]}
                call = replace(call, params={**call.params, "wait": 0})
        return draft.replace(target / _file_name(reply) if target.is_dir() else target)
    finally:
        draft.unlink(missing_ok=True)


def _file_name(reply: httpx.Response) -> str:
    plain, _, encoded = reply.headers["Content-Disposition"].partition("filename*=UTF-8''")
    return Path(unquote(encoded) or plain.partition('filename="')[2].partition('"')[0]).name
