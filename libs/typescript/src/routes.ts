/** The types of any route's arguments and reply, read from the generated `paths`. */
import type { Repeatable } from "./resources.js";
import type { paths } from "./schema.js";

export type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

/** The paths that take this method. */
export type PathOf<M extends Method> = {
  [P in keyof paths]: paths[P][Lowercase<M>] extends { responses: unknown } ? P : never;
}[keyof paths];

type Operation<M extends Method, P extends keyof paths> = paths[P][Lowercase<M>];
type Json<Message> = Message extends { content: { "application/json": infer T } } ? T : never;

type Parameters<O> = O extends { parameters: infer All }
  ? Pick<All, keyof All & ("path" | "query")>
  : never;

type Body<O> = O extends { requestBody: infer Required }
  ? { body: Json<Required> }
  : O extends { requestBody?: infer Optional }
    ? { body?: Json<Optional> }
    : never;

export type Options<M extends Method, P extends keyof paths> = Parameters<Operation<M, P>> &
  Body<Operation<M, P>> &
  Repeatable;

/** The options, which may be left out where none of them is required. */
export type Arguments<M extends Method, P extends keyof paths> =
  {} extends Options<M, P> ? [options?: Options<M, P>] : [options: Options<M, P>];

export type Query<P extends keyof paths> =
  Operation<"GET", P> extends { parameters: { query?: infer Q } } ? NonNullable<Q> : never;

type Success<O> = O extends { responses: infer All } ? All[keyof All & (200 | 201 | 202)] : never;

/** The parsed JSON, or the response itself where a route gives none. */
export type Reply<M extends Method, P extends keyof paths> = [
  Json<Success<Operation<M, P>>>,
] extends [never]
  ? Response
  : Json<Success<Operation<M, P>>>;
