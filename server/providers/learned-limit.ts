// Learns a rate limit from refusals. A round is the requests from the end of one wait until the next refusal.
// After many requests and a long wait, the provider counts by the window, so the next round repeats that window.
// Otherwise the requests are spaced evenly, at the rate that the rounds have shown.

/** Limits are counted by the minute, so a provider's allowance is whole again after this long. */
const MINUTE_MS = 60_000
/** A learned pace is dropped after this long and this many requests with no refusal. */
const FORGET_MS = 300_000
const FORGET_REQUESTS = 240
/** After a refusal, the pace starts at this share of the learned rate. It has doubled after this many requests. */
const START_SHARE = 0.95
const DOUBLING_REQUESTS = 120
/** A provider that asks for long waits has saved up an allowance when they end, so the pace then starts higher. */
const EAGER_SHARE = 1.25
const LONG_WAIT_GAPS = 10
/** A round shows a window if it had this many requests, and its wait was this share of its length. */
const LEAST_IN_WINDOW = 8
const LEAST_WAIT_SHARE = 0.25
/** A window is repeated for this many requests before one more is tried, which is usually refused. */
const REPEATED_REQUESTS = 30
/** A repeat goes on after this many refusals, if their waits are within this share of the window's length. */
const MOST_SLIPS = 6
const SLIP_SHARE = 0.125
/** A round confirms its window if it is refused before it has had this many times the requests that it repeats. */
const CONFIRMING_SHARE = 1.25
/** For each this many requests between one and the nearest likely refusal, one more may be under way unconfirmed. */
const CAUTION = 5
/** A refusal may take this many times as long as the last one did. */
const REFUSAL_SLACK = 1.5
/** To wait longer than this for each refusal would leave part of a window unused. */
const LONGEST_CAUTION_MS = 750
/** Timers fire late, so a request may make up for this much lost time. */
const CATCH_UP_MS = 50

/** This is a request's number in the order of sending, and when it was sent. */
export interface Ticket {
  serial: number
  sentAt: number
}

export interface LearnedLimit {
  /** When the next request may go, given when the headers would let it. */
  freeAt(shownAt: number): number
  sent(ticket: Ticket): void
  refused(ticket: Ticket, now: number, waitMs: number, isExplained: boolean): void
}

/** What the refusals have shown of the rate. Older counts weigh less than newer ones. */
interface Rate {
  accepted: number
  spanMs: number
  longestWaitMs: number
  /** When the latest round in which a request got through ended. */
  passedAt: number
}

/** A round that a refusal has ended. */
interface Round {
  /** These are the requests of its last window. */
  accepted: Ticket[]
  /** The last request that was sent before the refusal came. */
  serial: number
  waitMs: number
  resumesAt: number
  /** No request had been refused for a while, so the round began with the provider's whole allowance. */
  isFirst: boolean
  /** The headers show the limit that was passed, and how it refills. */
  isExplained: boolean
  /** The round was a repeat of a window, and about as many requests got through again. */
  isConfirmed: boolean
  rate: Rate
}

function rateAfter(before: Round | undefined, accepted: number, resumesAt: number, waitMs: number): Rate {
  const fresh = { accepted: 0, spanMs: 0, longestWaitMs: waitMs, passedAt: resumesAt }
  if (!before) return fresh
  const passedAt = accepted > 0 ? resumesAt : before.rate.passedAt
  // More than a minute with only refusals is an outage, and says nothing of the rate.
  if (resumesAt - passedAt > MINUTE_MS) return { ...fresh, passedAt }
  return {
    accepted: before.rate.accepted / 2 + accepted,
    spanMs: before.rate.spanMs / 2 + (resumesAt - before.resumesAt),
    longestWaitMs: Math.max(before.rate.longestWaitMs, waitMs),
    passedAt,
  }
}

/** The pace keeps rising until the next refusal, so it also finds a limit that has been raised. */
function evenGapMs({ accepted, spanMs, longestWaitMs }: Rate, since: number): number {
  if (spanMs <= 0) return Math.min(longestWaitMs, 1000) / (1 + since / 2)
  // A few stray refusals must not slow a run to a crawl, so the gap is bounded by the waits that were asked for.
  const measured = Math.min(spanMs / Math.max(accepted, 1), 3 * Math.max(longestWaitMs, 250))
  // A rate that rests on few requests may be far too low, so it is left behind sooner.
  const doubling = Math.max(Math.min(5 + accepted * 5, DOUBLING_REQUESTS), accepted / 2)
  const share = longestWaitMs > measured * LONG_WAIT_GAPS ? EAGER_SHARE : START_SHARE
  return measured / (share + (since / doubling) ** 2)
}

/** The time from a round's first accepted request until the end of its wait. */
function periodMsOf({ accepted, resumesAt }: Round): number {
  return resumesAt - (accepted[0]?.sentAt ?? resumesAt)
}

/** How many requests after a round repeat its window, which is none if it shows no window. */
function repeatsOf(round: Round): number {
  const { accepted, waitMs, isExplained, isConfirmed } = round
  const { length } = accepted
  if (length < LEAST_IN_WINDOW) return 0
  if (!isConfirmed && (isExplained || waitMs < periodMsOf(round) * LEAST_WAIT_SHARE)) return 0
  // One round may have begun in the middle of a window, so it does not prove the window's size or length.
  return isConfirmed ? length * Math.ceil(REPEATED_REQUESTS / length) : length
}

function remove(tickets: Ticket[], ticket: Ticket): void {
  const at = tickets.lastIndexOf(ticket)
  if (at >= 0) tickets.splice(at, 1)
}

export function learnLimit(): LearnedLimit {
  let ended: Round | undefined
  let repeats = 0
  /** How many requests the present round has had, and how many of its repeats were refused for being early. */
  let since = 0
  let slips = 0
  /** The rest of the present window is put off by the waits of its slips. */
  let shiftMs = 0
  let slippedAt = 0
  /** These are the requests of the present window, or of the last minute at most. */
  let current: Ticket[] = []
  let previous: Ticket[] = []
  let latest: Ticket = { serial: 0, sentAt: 0 }
  /** This many requests got through when the provider was rested. It is kept for the next run. */
  let allowance: number | undefined
  /** The serial of the request with which that allowance is expected to run out. */
  let edge = Infinity
  /** How long a refusal takes to come back. A request that is older than this has been accepted. */
  let refusalMs = LONGEST_CAUTION_MS
  let nextAt = 0

  const cautiousGapMs = (distance: number): number => refusalMs / (1 + distance / CAUTION)

  /** A sliding window frees each place one period after it was taken, so a repeat keeps the timing of the requests. */
  function repeatAt(round: Round, index: number): number {
    const { accepted } = round
    const place = index % accepted.length
    const window = index < accepted.length ? accepted : place === 0 ? current : previous
    // A refusal that comes very late changes the window's size, and may leave a place empty.
    return (window[place]?.sentAt ?? 0) + periodMsOf(round) + (place === 0 ? 0 : shiftMs)
  }

  /** Gives the time of the request that follows this one. */
  function nextAfter({ serial, sentAt }: Ticket): number {
    // A cautious gap is the time that a refusal needs, so it makes up only for the clock's coarseness.
    const from = Math.max(nextAt, sentAt - 1)
    if (!ended) return serial < edge ? 0 : from + cautiousGapMs(serial - edge)
    if (repeats > 0) {
      const cautiousAt = from + cautiousGapMs(Math.min(since - 1, Math.abs(repeats - since)))
      return since < repeats ? Math.max(cautiousAt, repeatAt(ended, since)) : cautiousAt
    }
    // The first requests went before any headers were known. If more are refused, the headers are not enough.
    if (ended.isFirst && ended.isExplained) return 0
    return Math.max(nextAt, ended.resumesAt, sentAt - CATCH_UP_MS) + evenGapMs(ended.rate, since)
  }

  function forgetStale({ serial, sentAt }: Ticket): void {
    const isRested = sentAt - Math.max(latest.sentAt, nextAt, ended?.resumesAt ?? 0) > MINUTE_MS
    if (isRested || (ended && sentAt - ended.resumesAt > FORGET_MS && since > FORGET_REQUESTS)) {
      ended = undefined
      repeats = 0
      edge = isRested && allowance ? serial - 1 + allowance : Infinity
    }
    // A provider that has taken twice as much no longer has that limit.
    if (!ended && allowance && current.length > 2 * allowance) [allowance, edge] = [undefined, Infinity]
  }

  function startsWindow({ sentAt }: Ticket): boolean {
    if (ended && since < repeats) return since % ended.accepted.length === 0
    return sentAt - (current[0]?.sentAt ?? sentAt) > MINUTE_MS
  }

  /** A request of a repeat may come a little early, because the one whose place it takes was slow to arrive. */
  function isSlip(round: Round, waitMs: number): boolean {
    return since <= repeats && slips < MOST_SLIPS && waitMs <= periodMsOf(round) * SLIP_SHARE
  }

  function slip(ticket: Ticket, now: number, waitMs: number): void {
    remove(current, ticket)
    since--
    // Requests that were under way together are one slip.
    if (ticket.sentAt <= slippedAt) return
    slips++
    shiftMs += waitMs
    slippedAt = now
  }

  function endRound(now: number, waitMs: number, isExplained: boolean): Round {
    const resumesAt = now + waitMs
    const rate = rateAfter(ended, since - 1, resumesAt, waitMs)
    const isConfirmed = repeats > 0 && since > repeats && since <= repeats * CONFIRMING_SHARE
    const round = {
      accepted: current,
      serial: latest.serial,
      waitMs,
      resumesAt,
      isFirst: !ended,
      isExplained,
      isConfirmed,
      rate,
    }
    current = []
    since = 0
    slips = 0
    return round
  }

  return {
    // Headers are read as if the limit refilled evenly, which would slow the repeat of a window.
    freeAt: (shownAt) => (since < repeats ? nextAt : Math.max(nextAt, shownAt)),
    sent(ticket) {
      if (startsWindow(ticket)) [previous, current, shiftMs] = [current, [], 0]
      forgetStale(ticket)
      current.push(ticket)
      latest = ticket
      since++
      nextAt = nextAfter(ticket)
    },
    refused(ticket, now, waitMs, isExplained) {
      if (ended && ticket.serial <= ended.serial) ended.rate.accepted = Math.max(0, ended.rate.accepted - 1)
      else if (ended && isSlip(ended, waitMs)) {
        slip(ticket, now, waitMs)
        return
      } else {
        ended = endRound(now, waitMs, isExplained)
        // One refusal that was held up must not slow the next round much.
        refusalMs = Math.min((now - ticket.sentAt + 1) * REFUSAL_SLACK, waitMs, 2 * refusalMs, LONGEST_CAUTION_MS)
      }
      remove(ended.accepted, ticket)
      if (ended.isFirst) allowance = ended.isExplained ? undefined : ended.accepted.length
      repeats = repeatsOf(ended)
      nextAt = 0
    },
  }
}
