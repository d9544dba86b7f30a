import { withoutSignedThinking } from '#core/run/conversation.ts'
import type { ModelRequest, Reply } from '#core/run/message.ts'
import type { Clock } from '#server/system/clock.ts'
import { APIS } from './apis.ts'
import { cheaperWaysOf } from './cheaper-ways.ts'
import type { Connection } from './dialect.ts'
import { createExtras } from './extras.ts'
import { describeFailure, type Failure } from './failure.ts'
import type { Ticket } from './learned-limit.ts'
import { type CallOptions, type Model, ModelError } from './model.ts'
import { lowerLimit } from './output-limit.ts'
import { createPacer, type Pacer } from './pacer.ts'
import { pause } from './pause.ts'
import type { Terms } from './prices.ts'
import { collectReply } from './reply.ts'
import { toCallOptions } from './request.ts'
import { planRetries } from './retries.ts'
import { createSilenceWatcher } from './silence.ts'
import { holdsImages, withoutImages } from './without-images.ts'

/** Waits are spread over this share of their length, so that calls do not all come back at once. */
const SPREAD = 0.2
/** A shorter wait for the rate limit is not worth showing. */
const SHOWN_WAIT_MS = 3000
/** Through whichever service, Claude refuses a request with more than 20 images if one has a longer side than this. */
const CLAUDE_IMAGE_SIDE = 2000

/** No provider lists which models accept images, so that is learned from a refusal's message. */
const CANNOT_SEE =
  /(?:not|n't) support\w* (?:\w+ )?(?:image|vision)|image\w* (?:\w+ )?(?:is|are) (?:not|only) supported|no endpoints found that support image|unknown variant .image|not a (?:multi-?modal|vision)/i
const STALE_THINKING = /bound to a different conversation|invalid .?signature.? in .?thinking/i

export interface ModelSetup {
  connection: Connection
  name: string
  terms: Terms
  clock: Clock
  redact(text: string): string
  /** Without this, a call is tried only once. */
  pacer?: Pacer
}

async function waitInLine(
  pacer: Pacer,
  connection: Connection,
  { signal, onWait }: CallOptions,
  wasRefused: boolean,
): Promise<Ticket> {
  if (wasRefused) return pacer.queue(signal, true)
  const cause = `Requests are paced to the rate limit of the provider "${connection.name}".`
  const timer = setTimeout(() => onWait?.(cause), SHOWN_WAIT_MS)
  return pacer.queue(signal, false).finally(() => clearTimeout(timer))
}

export async function openModel(setup: ModelSetup): Promise<Model> {
  const { connection, name, terms, clock, redact, pacer = createPacer(clock, { until: 0 }) } = setup
  const dialect = (await APIS[connection.kind].dialect(connection, name)).connect(connection, name)
  const extrasOf = createExtras(dialect)
  const watchForSilence = createSilenceWatcher(connection.idleMs)
  let canSee = true
  let answers = 0

  async function call(given: ModelRequest, options: CallOptions): Promise<Reply> {
    const extras = extrasOf(given)
    let request = given
    let limit = given.maxOutputTokens
    let ceiling = Infinity
    let failure: Failure | undefined
    let trouble: { decide: ReturnType<typeof planRetries>; answers: number } | undefined

    /** Changes what the provider may have refused. True if the call is worth making again at once. */
    function adapt(refusal: Failure, sent: ModelRequest): boolean {
      if (CANNOT_SEE.test(refusal.message) && holdsImages(sent)) {
        canSee = false
        return true
      }
      if (STALE_THINKING.test(refusal.message) && request === given) {
        request = { ...given, messages: given.messages.map(withoutSignedThinking) }
        return true
      }
      const lower = lowerLimit(refusal, sent.maxOutputTokens)
      if (lower) {
        ceiling = lower.tokens
        if (lower.isModels) model.maxOutputTokens = lower.tokens
        return true
      }
      const dropped = extras.dropFor(refusal)
      if (dropped) options.onRetry(dropped, 0)
      return dropped !== undefined
    }

    for (;;) {
      const seen = canSee ? request : await withoutImages(request, options, redact)
      const sent = { ...seen, maxOutputTokens: limit && Math.min(limit, ceiling) }
      const ticket = pacer.take() ?? (await waitInLine(pacer, connection, options, failure?.kind === 'limited'))
      const watch = watchForSilence(options.signal, (ms) =>
        options.onWait?.(`The provider "${connection.name}" has sent nothing for ${ms / 1000} s or more.`),
      )
      const reply = collectReply(sent, {
        onText: options.onText,
        onThinking: dialect.thinksAloud ? options.onThinking : undefined,
        onHeaders: (headers) => pacer.saw(ticket, headers),
        onProgress() {
          watch.heard()
          options.onBegun?.()
        },
      })
      let thrown: unknown
      try {
        const asked = extras.current()
        const converted = toCallOptions(sent, asked, dialect, options.blob)
        await dialect.stream({ ...converted, abortSignal: watch.signal }, reply.emit, asked.format)
        extras.remember()
        const whole = reply.end(dialect.hasRawText)
        answers++
        pacer.used(whole.tokens)
        return whole
      } catch (error) {
        thrown = watch.signal.reason ?? error
      } finally {
        watch.end()
      }

      const broken = reply.spent()
      if (broken) options.onBroken?.(broken)
      options.signal.throwIfAborted()
      failure = describeFailure(thrown, connection, clock.now(), redact)
      // Each reply that breaks off is paid for, so it is not repeated for as long as an outage lasts.
      if (broken && (failure.kind === 'down' || failure.kind === 'limited')) failure.kind = 'passing'
      if (failure.headers) pacer.saw(ticket, failure.headers)
      if (!adapt(failure, sent)) {
        const { idleMs: timeoutMs } = connection
        trouble ??= {
          decide: planRetries({ timeoutMs, outageMs: Math.min(timeoutMs, options.outageMs ?? Infinity) }),
          answers,
        }
        const verdict = setup.pacer ? trouble.decide(failure, clock.now()) : { giveUp: failure.message }
        if ('giveUp' in verdict) {
          const error = errorFor(failure, verdict.giveUp, answers === trouble.answers)
          if (failure.kind === 'limited' && error.kind === 'down') pacer.dismiss(error)
          throw error
        }
        options.onRetry(failure.message, verdict.waitMs)
        if (failure.kind === 'limited') pacer.refused(ticket, verdict.waitMs)
        else await pause(clock, verdict.waitMs * (1 + Math.random() * SPREAD), options.signal)
      }
      await options.proceed?.()
      if (broken && options.renew) limit = await options.renew()
    }
  }

  const model: Model = {
    id: `${connection.name}/${name}`,
    maxOutputTokens: dialect.maxOutputTokens,
    maxImageSide: /claude/i.test(name) ? CLAUDE_IMAGE_SIDE : undefined,
    ...terms,
    ...cheaperWaysOf(setup, dialect, extrasOf),
    call,
  }
  return model
}

/** If other calls were answered meanwhile, the fault lies with this request and not with the model. */
function errorFor({ kind, status }: Failure, message: string, isAlone: boolean): ModelError {
  if (kind === 'overflow') return new ModelError(message, kind)
  if (kind === 'spent' || (isAlone && (kind === 'down' || kind === 'silent' || kind === 'limited')))
    return new ModelError(message, 'down')
  return new ModelError(message, status === 401 || status === 403 || status === 404 ? 'setup' : 'other')
}
