import { Refusal } from '#core/errors/refusal.ts'
import { DEFAULT_TIMEOUT_SECONDS, SCRIPTED, SCRIPTED_MODEL } from '#core/providers/schema.ts'
import type { Clock } from '#server/system/clock.ts'
import { type HttpClient, withFetch } from '#server/system/http.ts'
import type { Model } from '../model.ts'
import { openModel } from '../open-model.ts'
import { pause } from '../pause.ts'
import { playDemo } from './script.ts'
import { readRequest, wireEvent, writeReply } from './wire.ts'

const PIECE_MS = 25
const OFF_SCRIPT = `${SCRIPTED_MODEL} only plays the demo, and this step is not in its script. Add a provider, and take the line "model: ${SCRIPTED_MODEL}" out of the workflow.`

/** Replaces only the network, so the demo runs the same code that talks to a real server. */
function scriptedServer(clock: Clock): HttpClient {
  return withFetch({
    request: () => Promise.reject(new Error(`${SCRIPTED_MODEL} only streams replies.`)),
    async stream(_url, { body, signal }, receiver) {
      const request = readRequest(JSON.parse(String(body)))
      const reply = playDemo(request)
      const read = receiver({ statusCode: 200, headers: { 'content-type': 'text/event-stream' } })
      for (const event of reply ? writeReply(request, reply) : [wireEvent({ error: { message: OFF_SCRIPT } })]) {
        await pause(clock, PIECE_MS, signal)
        read(Buffer.from(event))
      }
    },
  })
}

export function openScripted(id: string, clock: Clock): Promise<Model> {
  if (id !== SCRIPTED_MODEL)
    throw new Refusal(`There is no model "${id}". The demo's is ${SCRIPTED_MODEL}.`, 'no-provider')
  const http = scriptedServer(clock)
  return openModel({
    connection: {
      name: SCRIPTED,
      kind: 'openai-compatible',
      baseUrl: 'http://scripted.invalid/v1',
      key: '',
      idleMs: DEFAULT_TIMEOUT_SECONDS * 1000,
      http,
    },
    name: 'demo',
    terms: { cost: () => 0 },
    clock,
    redact: (text) => text,
  })
}
