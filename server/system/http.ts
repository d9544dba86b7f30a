import type { LookupFunction } from 'node:net'
import type { Dispatcher } from 'undici'
import { entry } from '#core/collections/maps.ts'
import { messageOf } from '#core/errors/refusal.ts'
import { type Environment, proxyFor } from './proxy.ts'

type Undici = typeof import('undici').default

export interface HttpOptions {
  method?: string
  headers?: Record<string, string>
  body?: string | Uint8Array
  signal?: AbortSignal
  /** The longest silence, before the headers or within the body. By default there is no limit. */
  idleMs?: number
  /** Reading a longer body fails. By default there is no limit. */
  maxBytes?: number
}

export type HttpHead = Pick<Dispatcher.ResponseData, 'statusCode' | 'headers'>
export type HttpResponse = HttpHead & Pick<Dispatcher.ResponseData, 'body'>

/** Is called when a response begins, and gives the function that takes each piece of its body. */
export type Receiver = (head: HttpHead) => (bytes: Buffer) => void

/** Outbound HTTP, with connections kept alive and the proxy variables honoured. It follows no redirect. */
export interface Http {
  /** The caller reads the body or calls its `dump`. Throws an `HttpError`, or the signal's reason. */
  request(url: string | URL, options?: HttpOptions): Promise<HttpResponse>
  /**
   * Hands over a body as it arrives, which costs much less than a stream object. It resolves at the body's end. If the
   * receiver throws, the connection is closed.
   */
  stream(url: string | URL, options: HttpOptions, receiver: Receiver): Promise<void>
  /** `request` in the shape of `fetch`, for libraries that take one. */
  fetch(url: string | URL | Request, init?: RequestInit & Pick<HttpOptions, 'idleMs' | 'maxBytes'>): Promise<Response>
  proxyFor(url: URL): URL | undefined
  /** Loads the HTTP library ahead of the first request. */
  load(): Promise<unknown>
  close(): Promise<void>
}

/** The ways to send a request. */
export type HttpClient = Pick<Http, 'request' | 'stream' | 'fetch'>

/** The server could not be reached. The message names the server and any proxy, and never a password. */
class HttpError extends Error {
  override name = 'HttpError'
}

/** OpenSSL's messages do not say what to do, so the common ones are replaced. */
function reasonOf(cause: unknown): string {
  const code = String(Reflect.get(Object(cause), 'code'))
  if (code === 'ERR_SSL_WRONG_VERSION_NUMBER') return 'it does not speak https on that port.'
  if (!/SELF_SIGNED|UNABLE_TO_(VERIFY_LEAF|GET_ISSUER)/.test(code)) return messageOf(cause)
  return 'its certificate is not from an authority that Tutti trusts. To add one, start Tutti with NODE_EXTRA_CA_CERTS set to its PEM file.'
}

function unreachable(url: URL, proxy: URL | undefined, cause: unknown): HttpError {
  const through = proxy ? ` through the proxy ${proxy.protocol}//${proxy.host}` : ''
  const reason = reasonOf(cause instanceof AggregateError ? cause.errors[0] : cause)
  return new HttpError(`Could not reach ${url.origin}${through}: ${reason}`, { cause })
}

/** Whether `idleMs` ran out, however deep libraries have wrapped that error. */
export function isIdleTimeout(error: unknown): boolean {
  if (!(error instanceof Error)) return false
  return error.name === 'HeadersTimeoutError' || error.name === 'BodyTimeoutError' || isIdleTimeout(error.cause)
}

/** Whether `maxBytes` was passed. */
export function isTooLong(error: unknown): boolean {
  return error instanceof Error && (error.name === 'ResponseExceededMaxSizeError' || isTooLong(error.cause))
}

/** `Readable.toWeb` is not used, because it throws an uncatchable error if it is cancelled while data is arriving. */
function toStream(body: HttpResponse['body']): ReadableStream {
  const chunks = body.on('error', () => {})[Symbol.asyncIterator]()
  return new ReadableStream({
    async pull(stream) {
      const { done, value } = await chunks.next()
      if (done) stream.close()
      else stream.enqueue(value)
    },
    cancel: () => void body.destroy(),
  })
}

function toResponse({ statusCode: status, headers, body }: HttpResponse): Response {
  const pairs = Object.entries(headers).flatMap(([name, values = []]) =>
    [values].flat().map((value): [string, string] => [name, value]),
  )
  const isEmpty = status === 204 || status === 205 || status === 304
  if (isEmpty) void body.dump()
  return new Response(isEmpty ? null : toStream(body), { status, headers: pairs })
}

export function withFetch({ request, stream }: Omit<HttpClient, 'fetch'>): HttpClient {
  return {
    request,
    stream,
    async fetch(target, { idleMs, maxBytes, signal, ...init } = {}) {
      const sent = new Request(target, init)
      const body = typeof init.body === 'string' ? init.body : sent.body ? await sent.bytes() : undefined
      // The firewalls in front of many services refuse a request that names no client.
      const headers = { 'user-agent': 'tutti', ...Object.fromEntries(sent.headers) }
      return toResponse(
        await request(sent.url, { method: sent.method, headers, body, signal: signal ?? undefined, idleMs, maxBytes }),
      )
    },
  }
}

/** Gives a client that passes each request through `change` before it is sent. */
export function changing(
  http: HttpClient,
  change: (url: string | URL, options: HttpOptions) => [string | URL, HttpOptions],
): HttpClient {
  return withFetch({
    request: (url, options = {}) => http.request(...change(url, options)),
    stream: (url, options, receiver) => http.stream(...change(url, options), receiver),
  })
}

/** Everything that undici needs for one request. */
interface Route {
  dispatcher: Dispatcher
  sent: Dispatcher.DispatchOptions
  /** Explains an error that came before any response. */
  explain(cause: unknown): HttpError
}

function dispatch(
  { dispatcher, sent, explain }: Route,
  signal: AbortSignal | undefined,
  receiver: Receiver,
): Promise<void> {
  return new Promise((resolve, reject) => {
    let controller: Dispatcher.DispatchController | undefined
    let read: ReturnType<Receiver> | undefined
    let hasBegun = false
    function abort(): void {
      reject(signal?.reason)
      controller?.abort(signal?.reason)
    }
    signal?.throwIfAborted()
    signal?.addEventListener('abort', abort)
    dispatcher.dispatch(sent, {
      onRequestStart(given) {
        controller = given
        if (signal?.aborted) abort()
      },
      onResponseStart(_, statusCode, headers) {
        if (statusCode < 200) return
        hasBegun = true
        read = receiver({ statusCode, headers })
      },
      onResponseData: (_, bytes) => read?.(bytes),
      onResponseEnd() {
        signal?.removeEventListener('abort', abort)
        resolve()
      },
      onResponseError(_, error) {
        signal?.removeEventListener('abort', abort)
        reject(hasBegun ? error : explain(error))
      },
    })
  })
}

/** `lookup` resolves the names of direct connections, and can refuse an address. */
export function createHttp(env: Environment, { lookup }: { lookup?: LookupFunction } = {}): Http {
  const dispatchers = new Map<string, Dispatcher>()
  let undici: Promise<Undici> | undefined

  function load(): Promise<Undici> {
    undici ??= import('undici').then((loaded) => loaded.default)
    return undici
  }

  function routeOf({ Agent, ProxyAgent }: Undici, target: string | URL, options: HttpOptions): Route {
    const { method = 'GET', headers, idleMs = 0, maxBytes: maxResponseSize = -1 } = options
    const url = typeof target === 'string' ? new URL(target) : target
    const proxy = proxyFor(url, env)
    const dispatcher = entry(dispatchers, `${proxy?.href} ${maxResponseSize}`, () =>
      proxy
        ? new ProxyAgent({ uri: proxy.href, maxResponseSize })
        : new Agent({ connect: { lookup }, maxResponseSize }),
    )
    // undici would make the same bytes, but the text would then stay in memory beside them until the reply has ended.
    const body = typeof options.body === 'string' ? Buffer.from(options.body) : options.body
    const path = url.pathname + url.search
    return {
      dispatcher,
      sent: { origin: url.origin, path, method, headers, body, headersTimeout: idleMs, bodyTimeout: idleMs },
      explain: (cause) => unreachable(url, proxy, cause),
    }
  }

  return {
    ...withFetch({
      async request(url, options = {}) {
        const { dispatcher, sent, explain } = routeOf(await load(), url, options)
        try {
          return await dispatcher.request({ ...sent, signal: options.signal })
        } catch (error) {
          options.signal?.throwIfAborted()
          throw explain(error)
        }
      },
      stream: (url, options, receiver) =>
        load().then((library) => dispatch(routeOf(library, url, options), options.signal, receiver)),
    }),
    load,
    proxyFor: (url) => proxyFor(url, env),
    async close() {
      await Promise.all([...dispatchers.values()].map((dispatcher) => dispatcher.destroy()))
    },
  }
}
