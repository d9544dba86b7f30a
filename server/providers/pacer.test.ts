import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { allowedIn, rateLimit, TOKENS_A_REQUEST } from '#test/support/rate-limit.ts'
import { createPacer } from './pacer.ts'
import { pause } from './pause.ts'
import { planRetries } from './retries.ts'

const clock = {
  now: () => Date.now(),
  after(ms, callback) {
    const timer = setTimeout(callback, ms)
    return () => clearTimeout(timer)
  },
}
const { signal } = new AbortController()
beforeEach(() => vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setImmediate', 'Date'] }))
afterEach(() => vi.useRealTimers())

const REFUSAL_MS = 150

/** Sets up a provider with a limit a minute. It gives a function that runs a list, and says what that used and lost. */
function limited(options, lagMs?) {
  const limit = { periodMs: 60_000, tickMs: 1000, ...options }
  const judge = rateLimit(limit)
  const pacer = createPacer(clock, { until: 0 })
  return async (calls, parallel) => {
    const began = Date.now()
    let [left, refused, lastAt] = [calls, 0, 0]
    async function call() {
      const decide = planRetries({ timeoutMs: 900_000, outageMs: 900_000 })
      for (let isRetry = false; ; isRetry = true) {
        const ticket = pacer.take() ?? (await pacer.queue(signal, isRetry))
        if (lagMs) await pause(clock, lagMs(ticket))
        lastAt = Date.now()
        const { isAccepted, headers } = judge(lastAt)
        await pause(clock, isAccepted ? 750 + ((ticket.serial * 617) % 1500) : REFUSAL_MS)
        pacer.saw(ticket, headers)
        if (isAccepted) return pacer.used({ input: TOKENS_A_REQUEST, cacheRead: 0, cacheWrite: 0, output: 0 })
        refused++
        const retryAfterMs = headers['retry-after'] && headers['retry-after'] * 1000
        pacer.refused(ticket, decide({ kind: 'limited', message: '', retryAfterMs }, Date.now()).waitMs)
      }
    }
    const agents = Array.from({ length: parallel }, async () => {
      while (left-- > 0) await call()
    })
    await vi.runAllTimersAsync()
    await Promise.all(agents)
    return { used: calls / allowedIn(lastAt - began, limit), refused }
  }
}

const KINDS = [
  ...['bucket', 'fixed', 'sliding'].flatMap((kept) =>
    ['anthropic', 'openai-tokens', 'retry-after'].map((shown) => ({ kept, shown })),
  ),
  { kept: 'bucket', shown: 'bare' },
]
const SIZES = [
  { limit: 10, parallel: 8, calls: 200 },
  { limit: 25, parallel: 8, calls: 200 },
  { limit: 50, parallel: 50, calls: 200 },
  { limit: 50, parallel: 100, calls: 1000 },
  { limit: 500, parallel: 100, calls: 1500 },
]

test.each(KINDS.flatMap((kind) => SIZES.map((size) => ({ ...kind, ...size }))))(
  '$parallel agents use a $kept limit of $limit a minute, shown as $shown, and are seldom refused',
  async ({ parallel, calls, ...options }) => {
    const { used, refused } = await limited(options)(calls, parallel)
    expect(used).toBeGreaterThan(0.9)
    expect(refused / (calls + refused)).toBeLessThan(0.1)
    // Nothing shows the limit until it answers the requests that are then under way.
    const isShown = options.kept === 'bucket' && ['anthropic', 'openai-tokens'].includes(options.shown)
    expect(refused).toBeLessThan(
      isShown ? Math.max(0, parallel - options.limit) + calls * 0.01 : parallel + calls * 0.05,
    )
  },
)

test.each(KINDS)('a later run does not start with more than a $kept limit shown as $shown allows', async (kind) => {
  const run = limited({ limit: 50, ...kind })
  expect((await run(200, 100)).refused).toBeGreaterThanOrEqual(50)
  vi.advanceTimersByTime(3_600_000)
  const { used, refused } = await run(200, 100)
  expect(used).toBeGreaterThan(0.9)
  expect(refused).toBeLessThan(10)
})

test('a sliding window is kept to although the first requests were slow to arrive', async () => {
  const lagMs = ({ serial }) => (serial <= 50 ? serial * 80 : 0)
  const { used, refused } = await limited({ limit: 50, kept: 'sliding', shown: 'retry-after' }, lagMs)(200, 50)
  expect(used).toBeGreaterThan(0.9)
  expect(refused / (200 + refused)).toBeLessThan(0.1)
})

/** Sends requests that are all accepted, and gives the time from the first to the last. */
async function timeToSend(pacer, calls) {
  const tickets = Array.from({ length: calls }, () => pacer.take() ?? pacer.queue(signal, false))
  await vi.runAllTimersAsync()
  const sent = await Promise.all(tickets)
  return sent.at(-1).sentAt - sent[0].sentAt
}

test('a provider that refuses nothing gets 1,000 requests with no timed wait', async () => {
  const after = vi.fn(clock.after)
  await timeToSend(createPacer({ ...clock, after }, { until: 0 }), 1000)
  expect(after).not.toHaveBeenCalled()
})

test('a refusal that comes while many requests are being sent holds back the rest', async () => {
  const pacer = createPacer(clock, { until: 0 })
  const began = Date.now()
  const first = pacer.take()
  const rest = Array.from({ length: 99 }, () => pacer.take() ?? pacer.queue(signal, false))
  pacer.refused(first, 5000)
  await vi.runAllTimersAsync()
  expect((await rest[0]).sentAt - began).toBeGreaterThanOrEqual(5000)
})

test('a remembered limit that has been lifted costs a few seconds, once', async () => {
  const pacer = createPacer(clock, { until: 0 })
  await timeToSend(pacer, 50)
  const ticket = await pacer.queue(signal, false)
  vi.advanceTimersByTime(REFUSAL_MS)
  pacer.refused(ticket, 59_000)
  vi.advanceTimersByTime(3_600_000)
  expect(await timeToSend(pacer, 1000)).toBeLessThan(4000)
  vi.advanceTimersByTime(3_600_000)
  expect(await timeToSend(pacer, 1000)).toBeLessThan(300)
})

test('after two minutes in which every request is refused, the pace is soon back', async () => {
  const pacer = createPacer(clock, { until: 0 })
  const openAt = Date.now() + 120_000
  const decide = planRetries({ timeoutMs: 900_000, outageMs: 900_000 })
  async function work() {
    for (let left = 100; left > 0; ) {
      const ticket = await pacer.queue(signal, false)
      if (Date.now() >= openAt) left--
      else pacer.refused(ticket, decide({ kind: 'limited', message: '' }, Date.now()).waitMs)
    }
  }
  await Promise.all([work(), vi.runAllTimersAsync()])
  expect(Date.now() - openAt).toBeLessThan(45_000)
})
