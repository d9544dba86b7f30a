import { convertOpenAICompatibleChatUsage, mapOpenAICompatibleFinishReason } from '@ai-sdk/openai-compatible/internal'
import { type StreamingToolCallDelta, StreamingToolCallTracker } from '@ai-sdk/provider-utils'
import { asText } from '#core/text/format.ts'
import { parseJson } from '#core/text/json.ts'
import type { Emit } from '../dialect.ts'

type CallDelta = StreamingToolCallDelta & { extra_content?: { google?: { thought_signature?: string } } }

/** This is OpenRouter's form of reasoning, which holds the signatures of the underlying model. */
type ReasoningDetail = { type?: string; text?: string; signature?: string }

/** Mistral sends a list of these in place of a string. */
type ContentPart = { type: string; text?: string; thinking?: ContentPart[] }

interface Delta {
  content?: string | ContentPart[] | null
  refusal?: string | null
  reasoning?: string | null
  reasoning_content?: string | null
  reasoning_details?: ReasoningDetail[] | null
  tool_calls?: CallDelta[] | null
}

type Usage = NonNullable<Parameters<typeof convertOpenAICompatibleChatUsage>[0]> & {
  total_tokens?: number
  /** OpenRouter reports dollars. With the user's own key to the model's maker, that maker's charge comes on top. */
  cost?: unknown
  is_byok?: boolean
  cost_details?: { upstream_inference_cost?: number | null } | null
  /** xAI counts ten billion of these to the dollar. */
  cost_in_usd_ticks?: number
}

/** The reply comes from Ollama, which may have cut the prompt. */
export class FromOllama extends Error {}

function billedFor({ cost, is_byok, cost_details, cost_in_usd_ticks: ticks }: Usage): number | undefined {
  if (typeof ticks === 'number') return ticks / 1e10
  if (typeof cost !== 'number' || cost < 0) return undefined
  return cost + ((is_byok && cost_details?.upstream_inference_cost) || 0)
}

/** xAI bills reasoning as output, but counts it only in the total. */
function withAllOutput(usage: Usage): Usage {
  const beyondPrompt = Number(usage.total_tokens) - Number(usage.prompt_tokens)
  return beyondPrompt > Number(usage.completion_tokens) ? { ...usage, completion_tokens: beyondPrompt } : usage
}

interface Chunk {
  system_fingerprint?: string
  error?: unknown
  /** A reply that was not streamed has a `message` in place of the `delta`. */
  choices?: { delta?: Delta | null; message?: Delta | null; finish_reason?: string | null }[] | null
  usage?: Usage | null
  x_groq?: { usage?: Usage }
}

function parseChunk(data: string): Chunk {
  try {
    // Only a call's arguments can hold an integer that must keep all its digits.
    return (data.includes('"arguments"') ? parseJson<Chunk | null>(data) : JSON.parse(data)) ?? {}
  } catch {
    throw new Error(`The reply is not in OpenAI's format: ${data}`)
  }
}

function addDetail(details: ReasoningDetail[], detail: ReasoningDetail): void {
  const last = details.at(-1)
  if (last?.type === 'reasoning.text' && detail.type === last.type && !last.signature) {
    Object.assign(last, detail, { text: (last.text ?? '') + (detail.text ?? '') })
  } else details.push(detail)
}

/** Some servers send a number as a call's id, or an object as its arguments. */
function inText(call: CallDelta): CallDelta {
  const { id, function: called } = call
  const input = called?.arguments ?? ''
  if (typeof id !== 'number' && typeof input === 'string') return call
  return { ...call, id: id?.toString(), function: { ...called, arguments: asText(input) } }
}

function trackCalls(emit: Emit): { add(delta: CallDelta): void; end(): void } {
  const tracker = new StreamingToolCallTracker<CallDelta>(
    { enqueue: (part) => part && emit(part) },
    {
      extractMetadata({ extra_content }) {
        const thoughtSignature = extra_content?.google?.thought_signature
        return thoughtSignature ? { google: { thoughtSignature } } : undefined
      },
      buildToolCallProviderMetadata: (metadata) => metadata,
    },
  )
  // Some servers name a call only in a later piece, and the tracker needs the name first.
  const named = new Set<CallDelta['index']>()
  const unnamed = new Map<CallDelta['index'], CallDelta>()
  return {
    add(delta) {
      const { index } = delta
      if (index == null || named.has(index)) return tracker.processDelta(delta)
      const held = unnamed.get(index)
      const called = {
        name: delta.function?.name,
        arguments: (held?.function?.arguments ?? '') + (delta.function?.arguments ?? ''),
      }
      const whole = { ...held, ...delta, id: held?.id || delta.id, function: called }
      if (!called.name) return void unnamed.set(index, whole)
      unnamed.delete(index)
      named.add(index)
      tracker.processDelta(whole)
    },
    end() {
      if (unnamed.size > 0) throw new Error('The reply holds a tool call with no name.')
      tracker.flush()
    },
  }
}

/** Turns the events of one chat completion into the SDK's stream parts. */
export function readChunks(
  emit: Emit,
  refusesOllama = false,
): {
  read(data: string, isWhole?: boolean): void
  isDone(): boolean
  end(): void
} {
  const details: ReasoningDetail[] = []
  let calls: ReturnType<typeof trackCalls> | undefined
  let usage: Chunk['usage']
  let finish: string | undefined
  let field = 'reasoning_content'
  let hasRefusal = false
  let isDone = false

  function add(type: 'text-delta' | 'reasoning-delta', content: Delta['content']): void {
    if (!content) return
    if (typeof content === 'string') emit({ type, id: '', delta: content })
    else for (const part of content) add(part.thinking ? 'reasoning-delta' : type, part.thinking ?? part.text)
  }

  function readDelta(delta: Delta): void {
    if (delta.reasoning && !delta.reasoning_content) field = 'reasoning'
    add('reasoning-delta', delta.reasoning_content || delta.reasoning)
    for (const detail of delta.reasoning_details ?? []) addDetail(details, detail)
    add('text-delta', delta.content)
    add('text-delta', delta.refusal)
    hasRefusal ||= Boolean(delta.refusal)
    for (const call of delta.tool_calls ?? []) {
      calls ??= trackCalls(emit)
      calls.add(inText(call))
    }
  }

  return {
    isDone: () => isDone,
    read(data, isWhole) {
      isDone ||= data === '[DONE]'
      if (isDone || !data) return
      const chunk = parseChunk(data)
      if (chunk.error) throw chunk.error
      if (refusesOllama && chunk.system_fingerprint === 'fp_ollama') throw new FromOllama()
      const choice = chunk.choices?.[0]
      usage = chunk.usage ?? chunk.x_groq?.usage ?? usage
      finish = choice?.finish_reason || finish
      const delta = choice?.delta ?? (isWhole ? choice?.message : undefined)
      if (delta) readDelta(delta)
    },
    end() {
      calls?.end()
      if (details.length > 0 || field === 'reasoning') {
        const compatible = { field, details: details.length > 0 ? details : undefined }
        emit({ type: 'reasoning-end', id: '', providerMetadata: { compatible } })
      }
      const finishReason = { unified: mapOpenAICompatibleFinishReason(finish, { hasRefusal }), raw: finish }
      const providerMetadata = { billed: { usd: usage ? billedFor(usage) : undefined } }
      const counted = convertOpenAICompatibleChatUsage(usage && withAllOutput(usage))
      emit({ type: 'finish', finishReason, usage: counted, providerMetadata })
    },
  }
}
