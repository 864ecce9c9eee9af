// Writes what the package takes from the repository: the API's types, and the licence.
import { copyFile, readFile, writeFile } from "node:fs/promises";

import openapiTS, { astToString, COMMENT_HEADER } from "openapi-typescript";

const at = (path) => new URL(path, import.meta.url);

// A reply may gain fields, but a type that admitted any name would hide every misspelling.
function closed(_, value) {
  const isOpen = value?.properties && value.additionalProperties === true;
  return isOpen ? { ...value, additionalProperties: false } : value;
}

const document = JSON.parse(await readFile(at("../../docs/openapi.json"), "utf8"), closed);
// A field that has a default is one that a request may leave out.
const types = await openapiTS(document, { defaultNonNullable: false });
await writeFile(at("src/schema.ts"), COMMENT_HEADER + astToString(types));
await copyFile(at("../../LICENSE"), at("LICENSE"));
