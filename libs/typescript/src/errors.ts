/** The base of the client's errors. */
export class VivavoceError extends Error {
  override name = this.constructor.name;
}

/** No try got an answer. */
export class UnreachableError extends VivavoceError {}

/** A webhook is unsigned, altered or too old. Do not act on it. */
export class InvalidWebhookError extends VivavoceError {}

/** A job whose result was asked for failed or was cancelled. */
export class JobFailedError extends VivavoceError {}

/** What was waited for had not ended in time. It goes on. */
export class TimeoutError extends VivavoceError {}

/** The server refused. `code` is stable, and `detail` names the cause and the cure. */
export class ApiError extends VivavoceError {
  constructor(
    readonly status: number,
    readonly code: string,
    readonly detail: string,
    /** The seconds that the server asked you to wait, if it did. */
    readonly retryAfter?: number,
  ) {
    super(`${detail} (${status} ${code})`);
  }
}
