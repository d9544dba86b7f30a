// Follows the rate limits that a provider shows in the headers of its replies.
import { noTokens, type Tokens } from '#core/run/message.ts'
import type { Ticket } from './learned-limit.ts'
import { type Allowance, allowanceIn, type Headers, MEASURES, type Measure } from './rate-headers.ts'

/** A limit that refills more slowly than this is left to the provider to explain in a refusal. */
const LONGEST_GAP_MS = 60_000
/** This share of a limit is left, because requests differ in size and overtake each other. It costs no speed. */
const MARGIN = 0.05
/** If a wait is long enough to refill this share of a limit, the provider does not refill it evenly. */
const MOST_WAITED = 0.25
/** Requests that are sent within this time may arrive in any order. */
const TOGETHER_MS = 250

export interface ShownLimit {
  /** When the next request may go. */
  freeAt(): number
  sent(ticket: Ticket): void
  saw(ticket: Ticket, headers: Headers): void
  used(tokens: Tokens): void
  /** True if the headers explain the refusal. */
  refused(ticket: Ticket, waitMs: number): boolean
}

/** What was left of a limit just after the request with this ticket. */
interface Gauge extends Allowance, Ticket {
  /** How much a request has lately used. */
  each: number
}

function leftAfter({ remaining, refill, each, serial, sentAt }: Gauge, ticket: Ticket): number {
  return remaining + (ticket.sentAt - sentAt) * refill - (ticket.serial - serial) * each
}

/** A request that has overtaken others shows too much left, so of two that were sent together the lower one counts. */
function merged(known: Gauge, read: Gauge): Gauge {
  const isLater = read.serial >= known.serial
  if (Math.abs(read.sentAt - known.sentAt) > TOGETHER_MS) return isLater ? read : known
  if (isLater) return read.remaining <= leftAfter(known, read) ? read : known
  return { ...known, remaining: Math.min(known.remaining, read.remaining + (known.sentAt - read.sentAt) * read.refill) }
}

export function followShownLimit(): ShownLimit {
  const gauges = new Map<Measure, Gauge>()
  const lastRead = new Map<Measure, Gauge>()
  let sent = 0
  return {
    freeAt() {
      let time = 0
      for (const { limit, remaining, refill, each, serial, sentAt } of gauges.values()) {
        const lacking = (sent - serial) * each + Math.min(each + limit * MARGIN, limit) - remaining
        const longestMs = (sent - serial + 1) * LONGEST_GAP_MS
        if (lacking > 0) time = Math.max(time, sentAt + Math.min(lacking / refill, longestMs))
      }
      return time
    },
    sent(ticket) {
      sent = ticket.serial
      for (const gauge of gauges.values()) {
        // However long nothing was sent, no more than the limit has been saved up.
        const remaining = gauge.limit - gauge.each
        if (leftAfter(gauge, ticket) > remaining) Object.assign(gauge, ticket, { remaining })
      }
    },
    saw(ticket, headers) {
      for (const measure of MEASURES) {
        const allowance = allowanceIn(headers, measure, ticket.sentAt)
        if (!allowance) continue
        const known = gauges.get(measure)
        const read = { ...allowance, ...ticket, each: known?.each ?? measure.used(noTokens()) }
        lastRead.set(measure, read)
        gauges.set(measure, known ? merged(known, read) : read)
      }
    },
    used(tokens) {
      for (const [measure, gauge] of gauges) {
        gauge.each = gauge.each ? gauge.each * 0.8 + measure.used(tokens) * 0.2 : measure.used(tokens)
      }
    },
    refused({ serial }, waitMs) {
      let isExplained = false
      for (const [measure, gauge] of gauges) {
        const read = lastRead.get(measure)
        if (read?.serial === serial && read.remaining < read.each) {
          // The requests that were sent after this one found the limit used up as well.
          gauges.set(measure, { ...read, serial: sent })
          isExplained ||= waitMs * read.refill < read.limit * MOST_WAITED
        } else if (serial > gauge.serial) {
          // A refused request has used nothing, though it is among those sent since the gauge was read.
          gauge.remaining += gauge.each
        }
      }
      return isExplained
    },
  }
}
