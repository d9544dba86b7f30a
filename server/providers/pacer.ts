// Sends one model's requests as fast as its provider takes them. The limit is read from the headers of replies, and
// where there are none it is learned from refusals.
import type { Tokens } from '#core/run/message.ts'
import type { Clock } from '#server/system/clock.ts'
import { learnLimit, type Ticket } from './learned-limit.ts'
import type { Headers } from './rate-headers.ts'
import { followShownLimit } from './shown-limit.ts'

/** A turn of the event loop sends one request, and one more for each this many that were sent with no refusal. */
const REQUESTS_A_STEP = 64

/** The models of one provider share this, so that a wait which it asks for holds all of them. */
export interface Hold {
  until: number
}

export interface Pacer {
  /** Gives a ticket if a request may go at once. */
  take(): Ticket | undefined
  /** Waits in line for a ticket. A request that was refused goes `first`. Throws the signal's reason. */
  queue(signal: AbortSignal, first: boolean): Promise<Ticket>
  saw(ticket: Ticket, headers: Headers): void
  used(tokens: Tokens): void
  refused(ticket: Ticket, waitMs: number): void
  /** Ends every wait in the line with this error. */
  dismiss(error: Error): void
}

export function createPacer(clock: Clock, hold: Hold): Pacer {
  const shown = followShownLimit()
  const learned = learnLimit()
  const line: PromiseWithResolvers<Ticket>[] = []
  let sent = 0
  let sentAtRefusal = 0
  /** Sending many requests takes a while. Replies are read in between, so that a refusal holds back the rest. */
  let leftInTurn = 1
  let cancelTimer: (() => void) | undefined

  const freeAt = (): number => Math.max(hold.until, learned.freeAt(shown.freeAt()))
  const mayGo = (now: number): boolean => leftInTurn > 0 && freeAt() <= now

  function nextTurn(): void {
    leftInTurn = 1 + Math.floor((sent - sentAtRefusal) / REQUESTS_A_STEP)
    if (line.length > 0) advance()
  }

  function issue(now: number): Ticket {
    const ticket = { serial: ++sent, sentAt: now }
    if (--leftInTurn === 0) setImmediate(nextTurn)
    shown.sent(ticket)
    learned.sent(ticket)
    return ticket
  }

  function advance(): void {
    cancelTimer?.()
    const now = clock.now()
    while (line.length > 0 && mayGo(now)) line.shift()?.resolve(issue(now))
    cancelTimer = line.length > 0 && leftInTurn > 0 ? clock.after(Math.ceil(freeAt() - now), advance) : undefined
  }

  return {
    take() {
      const now = clock.now()
      return line.length === 0 && mayGo(now) ? issue(now) : undefined
    },
    queue(signal, first) {
      signal.throwIfAborted()
      const place = Promise.withResolvers<Ticket>()
      function leave(): void {
        if (line.includes(place)) line.splice(line.indexOf(place), 1)
        place.reject(signal.reason)
        advance()
      }
      signal.addEventListener('abort', leave)
      line.splice(first ? 0 : line.length, 0, place)
      advance()
      return place.promise.finally(() => signal.removeEventListener('abort', leave))
    },
    saw(ticket, headers) {
      shown.saw(ticket, headers)
      if (line.length > 0) advance()
    },
    used: shown.used,
    refused(ticket, waitMs) {
      const now = clock.now()
      hold.until = Math.max(hold.until, now + waitMs)
      sentAtRefusal = sent
      learned.refused(ticket, now, waitMs, shown.refused(ticket, waitMs))
    },
    dismiss(error) {
      for (const place of line.splice(0)) place.reject(error)
      advance()
    },
  }
}
