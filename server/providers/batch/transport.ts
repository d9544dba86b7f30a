import { giveWay } from '#server/system/give-way.ts'
import { rewriteJson, wholeLines } from '#server/system/rewrite-json.ts'
import { APIS } from '../apis.ts'
import type { Connection } from '../dialect.ts'
import { statusError } from '../failure.ts'
import { tagIntegers } from '../long-integers.ts'
import type { Send, Upload } from './service.ts'

/** The addresses of results that come as one JSON object a line. */
const RESULT_LINES = /(\/results|\/content|:download)(\?|$)/

function tagLines(response: Response): Response {
  if (!response.ok || !response.body) return response
  const [decoder, encoder, lines] = [new TextDecoder(), new TextEncoder(), wholeLines()]
  const tagged = (text: string): Uint8Array => encoder.encode(text.replace(/[^\r\n]+/g, tagIntegers))
  const stream = new TransformStream<Uint8Array, Uint8Array>({
    transform: (chunk, out) => out.enqueue(tagged(lines.add(decoder.decode(chunk, { stream: true })))),
    flush: (out) => out.enqueue(tagged(lines.rest())),
  })
  return new Response(response.body.pipeThrough(stream), response)
}

/** A batch takes hours, so no connection is kept between its requests. Its results may be of any size. */
export function forBatches(connection: Connection): Connection {
  const { http, idleMs } = connection
  async function fetchOnce(url: string | URL | Request, init: RequestInit = {}): Promise<Response> {
    const headers = new Headers(init.headers)
    headers.set('connection', 'close')
    const response = await http.fetch(url, { ...init, headers, idleMs, maxBytes: -1 })
    return RESULT_LINES.test(String(url)) ? tagLines(response) : rewriteJson(response, tagIntegers)
  }
  return { ...connection, http: { ...http, fetch: fetchOnce } }
}

async function joined(parts: Upload['parts']): Promise<Buffer> {
  const whole = Buffer.alloc(parts.reduce((sum, part) => sum + Buffer.byteLength(part), 0))
  let at = 0
  for (const part of parts) {
    at += typeof part === 'string' ? whole.write(part, at) : part.copy(whole, at)
    await giveWay()
  }
  return whole
}

/** It does not use `fetch`, which would copy a body of many megabytes twice more. */
export function senderFor({ kind, baseUrl, key, http, idleMs }: Connection): Send {
  return async <Answer>(path: string, upload?: Upload, more?: Record<string, string>) => {
    const own = { connection: 'close', ...(upload && { 'content-type': upload.type }) }
    const { statusCode, headers, body } = await http.request(baseUrl + path, {
      method: upload ? 'POST' : 'GET',
      headers: { ...APIS[kind].listRequest?.(key).headers, ...own, ...more },
      body: upload && (await joined(upload.parts)),
      idleMs,
      maxBytes: -1,
    })
    if (statusCode >= 300) throw statusError(statusCode, headers, await body.text())
    return (await body.json()) as Answer
  }
}
