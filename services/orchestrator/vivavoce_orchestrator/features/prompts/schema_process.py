"""The process that applies a caller's JSON Schema. It reads one request, and prints any fault.

A few lines of schema can take hours to apply, or overflow the stack, and neither may happen in
the orchestrator. So this imports nothing of it, and starts quickly.
"""

import json
import resource
import sys
from typing import Any, NoReturn

import jsonschema_rs

CPU_SECONDS = 2
"""Far more than an ordinary schema takes. It is CPU time, so a busy machine fails none."""
MAX_FAULT_CHARACTERS = 300


def _refuse_download(address: str) -> NoReturn:
    raise ValueError("nothing is downloaded for a schema")


def _pointer(path: list[str | int]) -> str:
    return "#" + "".join(f"/{part}" for part in path)


def fault_in(schema: dict[str, Any], replies: list[Any]) -> str:
    """What is wrong with the schema, or else with a reply. It quotes nothing of a reply."""
    try:
        validator = jsonschema_rs.validator_for(
            schema, validate_formats=True, retriever=_refuse_download
        )
    except jsonschema_rs.ValidationError as error:
        return f"{error.message} (at {_pointer(error.instance_path)})"
    except (jsonschema_rs.ReferencingError, ValueError) as error:
        return str(error)
    for reply in replies:
        try:
            validator.validate(reply)
        except jsonschema_rs.ValidationError as error:
            return f"it breaks the rule at {_pointer(error.schema_path)}"
    return ""


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    fault = fault_in(*json.load(sys.stdin.buffer))
    sys.stdout.buffer.write(fault[:MAX_FAULT_CHARACTERS].encode())
