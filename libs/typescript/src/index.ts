export { Client } from "./client.js";
export type { ClientOptions } from "./connection.js";
export * from "./errors.js";
export type * from "./resources.js";
export type { components, operations, paths } from "./schema.js";
export { verifyWebhook } from "./webhooks.js";
