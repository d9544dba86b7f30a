// The SDK writes a message as JSON in one piece, and a result stands in it twice. So for a long result the SDK is given
// a short mark, and the result takes the mark's place piece by piece as the response is sent.

import { ReadableStream as NodeStream } from 'node:stream/web'
import type { CallToolResult } from '@modelcontextprotocol/server'
import { jsonLengthBound } from '#core/run/size.ts'
import { jsonPieces } from '#core/text/json-pieces.ts'
import { giveWay } from '../../system/give-way.ts'
import { newId } from '../../system/hash.ts'

const LONG_RESULT_BOUND = 2 ** 21
const CHUNK_CHARACTERS = 2 ** 15
/** A mark is a string where the result stands as text, and an object's only key where it stands as data. */
const MARK = /("long-result-\w+"|\{"long-result-\w+":0\})/

/** For each request, the JSON that takes the place of each mark. */
const replacements = new WeakMap<Request, Map<string, Iterable<string>>>()

function* asJsonString(pieces: Iterable<string>): Generator<string> {
  yield '"'
  for (const piece of pieces) yield JSON.stringify(piece).slice(1, -1)
  yield '"'
}

/** Gives a tool's result, which holds `value` both as JSON text and as data. */
export function toolResultOf(value: object, request: Request | undefined): CallToolResult {
  const marks = request && replacements.get(request)
  if (!marks || jsonLengthBound(value) < LONG_RESULT_BOUND)
    return { content: [{ type: 'text', text: JSON.stringify(value) }], structuredContent: { ...value } }
  const mark = newId('long-result')
  marks.set(`"${mark}"`, asJsonString(jsonPieces(value))).set(`{"${mark}":0}`, jsonPieces(value))
  return { content: [{ type: 'text', text: mark }], structuredContent: { [mark]: 0 } }
}

/** The SDK sends each message as one chunk, so no mark is cut in two. */
async function* filled(
  body: ReadableStream<Uint8Array>,
  marks: Map<string, Iterable<string>>,
): AsyncGenerator<Uint8Array> {
  for await (const chunk of body) {
    if (marks.size === 0) {
      yield chunk
      continue
    }
    let text = ''
    for (const part of Buffer.from(chunk).toString().split(MARK)) {
      for (const piece of marks.get(part) ?? [part]) {
        text += piece
        if (text.length < CHUNK_CHARACTERS) continue
        yield Buffer.from(text)
        text = ''
        await giveWay()
      }
    }
    yield Buffer.from(text)
  }
}

/** Answers a request whose tools may use `toolResultOf`. */
export async function withLongResults(request: Request, answer: () => Promise<Response>): Promise<Response> {
  const marks = new Map<string, Iterable<string>>()
  replacements.set(request, marks)
  const response = await answer()
  // A stream of events begins before the tool has its result.
  const isStream = response.headers.get('content-type')?.startsWith('text/event-stream')
  if (!response.body || !(isStream || marks.size > 0)) return response
  return new Response(NodeStream.from(filled(response.body, marks)) as ReadableStream, response)
}
