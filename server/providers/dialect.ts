import type {
  LanguageModelV4,
  LanguageModelV4CallOptions,
  LanguageModelV4StreamPart,
  SharedV4ProviderOptions,
} from '@ai-sdk/provider'
import type { ServiceKind } from '#core/providers/schema.ts'
import type { HttpClient } from '#server/system/http.ts'
import type { NativeSchema } from './native-schema.ts'

/** A connection holds a provider's address and key, and the HTTP client that reaches it. */
export interface Connection {
  name: string
  kind: ServiceKind
  /** This is the id of the service's preset, if it has one. */
  preset?: string
  baseUrl: string
  key: string
  /** These are the provider's own body fields, which `http` adds. */
  body?: Record<string, unknown>
  /** The user chose this window. */
  contextWindow?: number
  idleMs: number
  http: HttpClient
}

/** The response's headers come first, since they show the rate limit. */
export type StreamPart = LanguageModelV4StreamPart | { type: 'headers'; headers: Record<string, unknown> }
export type Emit = (part: StreamPart) => void

/** A dialect speaks one API for one model. Requests and replies use the AI SDK's types. */
export interface Dialect {
  maxOutputTokens?: number
  /** This is false if the API accepts only text in a tool's result. */
  imagesInResults: boolean
  /** The server may leave reasoning and tool calls in the text, as the model wrote them. */
  hasRawText?: boolean
  /** The model's notes between calls come as thinking, so watchers are shown that. */
  thinksAloud?: boolean
  /** These options mark the end of a prefix to cache. An API that finds prefixes by itself has none. */
  cacheMark?: SharedV4ProviderOptions
  /** This mark keeps the prefix for an hour, at a higher price. */
  longCacheMark?: SharedV4ProviderOptions
  /** Whether the API can hold an answer to this schema, and still let the model call its tools if it has any. */
  takesSchema(native: NativeSchema, hasTools: boolean): boolean
  /** Makes one attempt at a reply, and closes the connection if `emit` throws. */
  stream(options: LanguageModelV4CallOptions, emit: Emit, format?: NativeSchema): Promise<void>
}

export function bearer(key: string): Record<string, string> {
  return key ? { authorization: `Bearer ${key}` } : {}
}

export function sdkSettings({ baseUrl, key, http }: Connection): {
  baseURL: string
  apiKey: string
  fetch: typeof fetch
} {
  // With no `apiKey` at all, the SDK would take one from the environment.
  return { baseURL: baseUrl, apiKey: key || 'none', fetch: http.fetch }
}

export async function streamFrom(
  model: LanguageModelV4,
  options: LanguageModelV4CallOptions,
  emit: Emit,
): Promise<void> {
  const { stream, response } = await model.doStream(options)
  emit({ type: 'headers', headers: response?.headers ?? {} })
  for await (const part of stream) emit(part)
}
