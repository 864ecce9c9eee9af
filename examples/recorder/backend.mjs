// Serves the page, and makes the three calls that need the key. No recording passes through it.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";

const { VIVAVOCE_URL, VIVAVOCE_API_KEY, HOST = "127.0.0.1", PORT = 0 } = process.env;
const QUESTION = "Tell us about a problem that you enjoyed solving.";
const MAX_ANSWER_BYTES = 500_000_000;
const FILES = new Map([
  ["/", ["public/index.html", "text/html; charset=utf-8"]],
  ["/page.js", ["public/page.js", "text/javascript"]],
  ["/upload.js", ["public/upload.js", "text/javascript"]],
  ["/tus.js", ["node_modules/tus-js-client/dist/tus.min.js", "text/javascript"]],
]);
/** Each visitor's interview, by their cookie. A real backend has this in its database. */
const interviews = new Map();

async function post(path, body = {}) {
  const response = await fetch(`${VIVAVOCE_URL.replace(/\/$/, "")}/api/v1${path}`, {
    method: "POST",
    body: JSON.stringify(body),
    headers: { Authorization: `Bearer ${VIVAVOCE_API_KEY}`, "Content-Type": "application/json" },
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.detail);
  return reply;
}

/** Every take has a link of its own, to the same video. */
async function link(visitor) {
  if (!interviews.has(visitor)) {
    const { id } = await post("/interviews", { candidateId: randomUUID(), open: true, videos: [] });
    interviews.set(visitor, id);
  }
  const path = `/interviews/${interviews.get(visitor)}/videos/q1/upload-link`;
  const { url, checkUrl } = await post(path, { question: QUESTION, maxBytes: MAX_ANSWER_BYTES });
  return { url, checkUrl, question: QUESTION };
}

async function finish(visitor) {
  const { id } = await post(`/interviews/${interviews.get(visitor)}/close`);
  interviews.delete(visitor);
  console.log(`Finished ${id}: ${(await post(`/interviews/${id}/review-link`)).url}`);
  return {};
}

async function answer({ method, url, headers }, response) {
  const visitor = headers.cookie?.match(/\bvisitor=([\w-]+)/)?.[1] ?? randomUUID();
  response.setHeader("Set-Cookie", `visitor=${visitor}; HttpOnly; SameSite=Strict`);
  const action = method === "POST" && { "/link": link, "/finish": finish }[url];
  if (action) return [200, JSON.stringify(await action(visitor)), "application/json"];
  const [file, type] = FILES.get(url.split("?")[0]) ?? [];
  if (file) return [200, await readFile(new URL(file, import.meta.url)), type];
  return [404, "Not found", "text/plain"];
}

if (!VIVAVOCE_URL || !VIVAVOCE_API_KEY) {
  console.error("Set VIVAVOCE_URL and VIVAVOCE_API_KEY.");
  process.exit(1);
}
const server = createServer(async (request, response) => {
  const [status, body, type] = await answer(request, response).catch((error) => {
    console.error(error.cause ? `${error.message}: ${error.cause.message}` : error.message);
    return [502, JSON.stringify({ detail: "Please try again in a moment." }), "application/json"];
  });
  response.writeHead(status, { "Content-Type": type }).end(body);
});
await once(server.listen(PORT, HOST), "listening");
console.log(`Open http://${HOST}:${server.address().port}/`);
