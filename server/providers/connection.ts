import { Refusal } from '#core/errors/refusal.ts'
import { isCodingKind } from '#core/providers/coding-agents.ts'
import { DEFAULT_TIMEOUT_SECONDS, presetOf } from '#core/providers/schema.ts'
import { parseJson } from '#core/text/json.ts'
import { changing, type HttpOptions } from '#server/system/http.ts'
import type { Connection } from './dialect.ts'
import { MAX_REPLY_BYTES } from './failure.ts'
import type { Account } from './saved.ts'

type Fields = Record<string, unknown>

const isObject = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

/** Merges a provider's own fields into a request. Objects are merged at any depth, and a null removes a field. */
export function withOwnFields(body: Fields, own: Fields = {}): Fields {
  const merged = Object.entries(own).map(([name, value]) => {
    const present = body[name]
    return [name, isObject(value) ? withOwnFields(isObject(present) ? present : {}, value) : (value ?? undefined)]
  })
  return { ...body, ...Object.fromEntries(merged) }
}

/** Only a request for a reply gets the fields, since an API refuses them anywhere else. */
function bodyWith(own: Fields | undefined, body: HttpOptions['body']): HttpOptions['body'] {
  if (!own || typeof body !== 'string' || !body.startsWith('{')) return body
  const fields = parseJson<Fields>(body)
  return (fields.messages ?? fields.input ?? fields.contents) ? JSON.stringify(withOwnFields(fields, own)) : body
}

/** Returns a connection that passes each request through `change` before it is sent. */
export function rewriting(
  connection: Connection,
  change: (url: string, options: HttpOptions) => [string, HttpOptions],
): Connection {
  return { ...connection, http: changing(connection.http, (url, options) => change(String(url), options)) }
}

/** Every request of the connection carries the provider's own headers and body fields. */
export function connectTo(
  { settings, baseUrl, key, headers }: Account,
  http: Connection['http'],
  atMostSeconds = Number.POSITIVE_INFINITY,
): Connection {
  const { name, kind, body, contextWindow } = settings
  if (isCodingKind(kind)) throw new Refusal(`"${name}" is a coding agent, and has no model API.`)
  const seconds = Math.min(settings.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS, atMostSeconds)
  return {
    name,
    kind,
    preset: presetOf(settings)?.id,
    baseUrl,
    key,
    body,
    contextWindow,
    idleMs: Math.ceil(seconds * 1000),
    http: changing(http, (url, options) => [
      url,
      {
        ...options,
        headers: { 'user-agent': 'tutti', ...options.headers, ...headers },
        body: bodyWith(body, options.body),
        maxBytes: options.maxBytes ?? MAX_REPLY_BYTES,
      },
    ]),
  }
}
