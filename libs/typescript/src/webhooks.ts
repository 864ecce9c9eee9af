import { Webhook, WebhookVerificationError } from "standardwebhooks";

import { InvalidWebhookError } from "./errors.js";
import type { Event } from "./resources.js";

/**
 * The event in a webhook, or `InvalidWebhookError`.
 *
 * Pass the body exactly as it was received: with Express, from `express.raw()`.
 */
export function verifyWebhook(
  body: string | Uint8Array,
  headers: Headers | Record<string, string | string[] | undefined>,
  secret: string,
): Event {
  if (typeof body !== "string" && !(body instanceof Uint8Array)) {
    throw new TypeError("Pass the raw body. One that a JSON parser has read cannot be verified.");
  }
  const named = Symbol.iterator in headers ? [...(headers as Headers)] : Object.entries(headers);
  const texts = Object.fromEntries(named.map(([name, value]) => [name, String(value ?? "")]));
  try {
    return new Webhook(secret).verify(body, texts) as Event;
  } catch (error) {
    if (!(error instanceof WebhookVerificationError)) throw error;
    throw new InvalidWebhookError(error.message, { cause: error });
  }
}
