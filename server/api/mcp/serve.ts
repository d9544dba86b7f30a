import { toNodeHandler } from '@modelcontextprotocol/node'
import { createMcpHandler } from '@modelcontextprotocol/server'
import { count } from '#core/text/format.ts'
import { hasMoreValues, parseJson } from '#core/text/json.ts'
import { readBody } from '../body.ts'
import { type Handler, sendJson } from '../route.ts'
import { withLongResults } from './long-results.ts'

const MAX_VALUES = 100_000

/** Answers each request with a server of its own. The SDK limits only a call's bytes, so the body is read here. */
export function serveMcp(serverFor: Parameters<typeof createMcpHandler>[0], megabytes: number): Handler {
  const maxRequestBodySize = megabytes * 2 ** 20
  const sdk = createMcpHandler(serverFor, { maxRequestBodySize })
  const fetch: typeof sdk.fetch = (request, options) => withLongResults(request, () => sdk.fetch(request, options))
  const handle = toNodeHandler({ fetch }, { maxRequestBodySize })
  return async (request, response) => {
    if (request.method !== 'POST') return handle(request, response)
    const refuse = (status: number, code: number, message: string): void =>
      sendJson(response, status, { jsonrpc: '2.0', id: null, error: { code, message } })
    const text = (await readBody(request, maxRequestBodySize))?.toString()
    if (text === undefined || hasMoreValues(text, MAX_VALUES)) {
      return refuse(413, -32000, `A call can hold at most ${megabytes} MB and ${count(MAX_VALUES, 'value')}.`)
    }
    let call: unknown
    try {
      call = parseJson(text)
    } catch {
      return refuse(400, -32700, 'Parse error: the call is not valid JSON.')
    }
    return handle(request, response, call)
  }
}
