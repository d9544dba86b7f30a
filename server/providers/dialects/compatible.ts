import { StringDecoder } from 'node:string_decoder'
import { convertToOpenAICompatibleChatMessages, prepareTools } from '@ai-sdk/openai-compatible/internal'
import type { LanguageModelV4CallOptions, LanguageModelV4Message } from '@ai-sdk/provider'
import { createParser } from 'eventsource-parser'
import type { HttpHead, Receiver } from '#server/system/http.ts'
import { bearer, type Connection, type Dialect, type Emit } from '../dialect.ts'
import { statusError } from '../failure.ts'
import { needsCacheMarks } from '../gpt-cache.ts'
import type { NativeSchema } from '../native-schema.ts'
import { FromOllama, readChunks } from './compatible-chunks.ts'
import { fitMessages, quirksIn, quirksOf } from './compatible-quirks.ts'
import { ollamaStream, refusingCuts } from './ollama.ts'
import { describeModel } from './ollama-model.ts'

type Messages = ReturnType<typeof convertToOpenAICompatibleChatMessages>

const MAX_EVENT_CHARACTERS = 16 * 2 ** 20
const CACHED = { type: 'ephemeral' }
/** OpenAI's newer models say this under any name, such as that of an Azure deployment or a gateway's alias. */
const NEEDS_RESPONSES = /Function tools with reasoning_effort are not supported/

/** Reasoning goes back in the fields that it came in. The SDK alone would always use `reasoning_content`. */
function withReasoning(message: LanguageModelV4Message): LanguageModelV4Message {
  const part = message.role === 'assistant' ? message.content.find(({ type }) => type === 'reasoning') : undefined
  const kept = part?.providerOptions?.compatible
  if (part?.type !== 'reasoning' || !kept) return message
  const fields = { reasoning_content: undefined, reasoning_details: kept.details }
  if (kept.field) Object.assign(fields, { [String(kept.field)]: part.text })
  return { ...message, providerOptions: { openaiCompatible: fields } }
}

/** The SDK puts the cache mark of a plain text on its message, but OpenRouter reads marks only on parts. */
function withMarkInContent(message: object): object {
  if (!('cache_control' in message || 'prompt_cache_breakpoint' in message)) return message
  const { cache_control, prompt_cache_breakpoint, content, ...rest } = message as Record<string, unknown>
  return { ...rest, content: [{ type: 'text', text: content, cache_control, prompt_cache_breakpoint }] }
}

function cacheMarkOf(preset: string | undefined, model: string): Dialect['cacheMark'] {
  if (preset !== 'openrouter') return undefined
  if (model.startsWith('anthropic/')) return { openaiCompatible: { cache_control: CACHED } }
  return needsCacheMarks(model) ? { openaiCompatible: { prompt_cache_breakpoint: { mode: 'explicit' } } } : undefined
}

/** Takes the text of a response as it arrives. */
interface BodyReader {
  read(text: string): void
  /** Whether the reply is complete, though its connection may not have ended yet. */
  isDone(): boolean
  end(): void
}

function replyReader({ headers }: HttpHead, emit: Emit, refusesOllama: boolean): BodyReader {
  emit({ type: 'headers', headers })
  const chunks = readChunks(emit, refusesOllama)
  // Some servers and gateways ignore `stream`, and some only label their stream as JSON.
  let whole = String(headers['content-type']).startsWith('application/json') ? '' : undefined
  const parser = createParser({
    maxBufferSize: MAX_EVENT_CHARACTERS,
    onEvent({ data }) {
      whole = undefined
      chunks.read(data)
    },
    onError(error) {
      if (error.type === 'max-buffer-size-exceeded') throw error
    },
  })
  return {
    isDone: chunks.isDone,
    read(text) {
      if (whole !== undefined) whole += text
      parser.feed(text)
    },
    end() {
      if (whole) chunks.read(whole, true)
      chunks.end()
    },
  }
}

/**
 * Emits the parts of a reply, or gives the server's refusal. It reads the socket directly, because the SDK's `doStream`
 * puts every event through a chain of web streams, which makes a call three times as slow.
 */
async function exchange(
  send: (receiver: Receiver) => Promise<void>,
  emit: Emit,
  refusesOllama: boolean,
): Promise<(HttpHead & { text: string }) | undefined> {
  const decoder = new StringDecoder()
  const got: { reader?: BodyReader; refusal?: HttpHead & { text: string } } = {}
  try {
    await send((head) => {
      if (head.statusCode === 200) got.reader = replyReader(head, emit, refusesOllama)
      else got.refusal = { ...head, text: '' }
      return (bytes) => {
        if (got.refusal) got.refusal.text += decoder.write(bytes)
        else got.reader?.read(decoder.write(bytes))
      }
    })
  } catch (error) {
    // An error on the connection after a complete reply is ignored, since a retry would be paid for again.
    if (!got.reader?.isDone()) throw error
  }
  got.reader?.end()
  return got.refusal
}

export function connect(connection: Connection, model: string): Dialect {
  const { baseUrl, key, http, preset } = connection
  const url = new URL(`${baseUrl}/chat/completions`)
  const headers = { 'content-type': 'application/json', ...bearer(key) }
  const mustAskToCache = preset === 'openrouter' && model.startsWith('anthropic/')
  let quirks = quirksOf(preset)
  let hasOllamaAnswered = false
  let native: Dialect['stream'] | undefined

  function bodyOf(options: LanguageModelV4CallOptions, messages: Messages, format: NativeSchema | undefined): string {
    const { tools, maxOutputTokens, reasoning } = options
    return JSON.stringify({
      model,
      [quirks.completionLimit ? 'max_completion_tokens' : 'max_tokens']: maxOutputTokens,
      tools: prepareTools({ tools }).tools,
      messages: fitMessages(messages, quirks).map(withMarkInContent),
      cache_control: mustAskToCache && tools?.length ? CACHED : undefined,
      reasoning_effort: reasoning,
      response_format: format && {
        type: 'json_schema',
        json_schema: { name: 'result', strict: format.optional === 0, schema: format.schema },
      },
      stream: true,
      stream_options: quirks.noStreamOptions ? undefined : { include_usage: true },
    })
  }

  const complete: Dialect['stream'] = async (options, emit, format) => {
    const { prompt, abortSignal: signal } = options
    const [sentWith, refusesOllama] = [quirks, !hasOllamaAnswered]
    const messages = convertToOpenAICompatibleChatMessages(prompt.map(withReasoning))
    const refused = await exchange(
      (receiver) =>
        http.stream(url, { method: 'POST', headers, body: bodyOf(options, messages, format), signal }, receiver),
      refusesOllama ? emit : refusingCuts(messages, emit),
      refusesOllama,
    )
    if (!refused) return
    const { statusCode, text: refusal } = refused
    if (statusCode === 400 && NEEDS_RESPONSES.test(refusal)) {
      native = (await import('./openai.ts')).connect(connection, model, true).stream
      return native(options, emit, format)
    }
    const learned = (statusCode === 400 || statusCode === 422) && quirksIn(refusal, sentWith)
    if (!learned) throw statusError(statusCode, refused.headers, refusal)
    quirks = { ...quirks, ...learned }
    return complete(options, emit, format)
  }

  const stream: Dialect['stream'] = async (options, emit, format) => {
    if (!native && (hasOllamaAnswered || preset === 'ollama')) {
      const described = await describeModel(connection, model, options.abortSignal)
      if (described) native = ollamaStream(connection, model, described)
    }
    try {
      await (native ?? complete)(options, emit, format)
    } catch (error) {
      if (!(error instanceof FromOllama)) throw error
      hasOllamaAnswered = true
      await stream(options, emit, format)
    }
  }

  return {
    imagesInResults: false,
    hasRawText: true,
    cacheMark: cacheMarkOf(preset, model),
    // Many servers hold every token to the schema, so that the model could never call a tool.
    takesSchema: ({ schema }, hasTools) => schema.type === 'object' && !hasTools && !quirks.noSchema,
    stream,
  }
}
