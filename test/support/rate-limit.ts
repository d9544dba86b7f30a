// Rate limits as providers keep them, for a stand-in to answer with.

export interface Verdict {
  isAccepted: boolean
  headers: Record<string, string>
}

export interface LimitOptions {
  /** It allows this many requests in each period, and that many in a burst. */
  limit: number
  periodMs: number
  /** `Retry-After` is rounded up to a multiple of this, which is a second on the real services. */
  tickMs: number
  /** A bucket refills evenly, a fixed window counts afresh in each period, and a sliding one looks back one period. */
  kept: 'bucket' | 'fixed' | 'sliding'
  /** The first two say in every reply how much is left. `bare` does not even say how long to wait. */
  shown: 'anthropic' | 'openai-tokens' | 'retry-after' | 'bare'
}

export const TOKENS_A_REQUEST = 100

interface Count {
  isAccepted: boolean
  left: number
  nextInMs: number
  fullInMs: number
}

const COUNTERS: Record<LimitOptions['kept'], (limit: number, periodMs: number) => (now: number) => Count> = {
  bucket(limit, periodMs) {
    const gapMs = periodMs / limit
    let [left, last] = [limit, 0]
    return (now) => {
      ;[left, last] = [Math.min(limit, left + (now - last) / gapMs), now]
      const isAccepted = left >= 1
      if (isAccepted) left--
      return { isAccepted, left, nextInMs: (1 - left) * gapMs, fullInMs: (limit - left) * gapMs }
    }
  },
  fixed(limit, periodMs) {
    let left = limit
    let end: number | undefined
    return (now) => {
      end ??= now + periodMs
      if (now >= end) [left, end] = [limit, now + periodMs - ((now - end) % periodMs)]
      const isAccepted = left >= 1
      if (isAccepted) left--
      return { isAccepted, left, nextInMs: end - now, fullInMs: end - now }
    }
  },
  sliding(limit, periodMs) {
    let ends: number[] = []
    return (now) => {
      ends = ends.filter((end) => end > now)
      const isAccepted = ends.length < limit
      if (isAccepted) ends.push(now + periodMs)
      const [first = now, last = now] = [ends[0], ends.at(-1)]
      return { isAccepted, left: limit - ends.length, nextInMs: first - now, fullInMs: last - now }
    }
  },
}

export function rateLimit({ limit, periodMs, tickMs, kept, shown }: LimitOptions): (now: number) => Verdict {
  const count = COUNTERS[kept](limit, periodMs)
  const roundUp = (ms: number): number => Math.ceil(ms / tickMs) * tickMs
  return (now) => {
    const { isAccepted, left, nextInMs, fullInMs } = count(now)
    const headers: Record<string, string> = {}
    if (!isAccepted && shown !== 'bare') headers['retry-after'] = String(roundUp(nextInMs) / 1000)
    if (shown === 'anthropic') {
      headers['anthropic-ratelimit-requests-limit'] = String(limit)
      headers['anthropic-ratelimit-requests-remaining'] = String(Math.floor(left))
      headers['anthropic-ratelimit-requests-reset'] = new Date(roundUp(now + fullInMs)).toISOString()
    } else if (shown === 'openai-tokens') {
      headers['x-ratelimit-limit-tokens'] = String(limit * TOKENS_A_REQUEST)
      headers['x-ratelimit-remaining-tokens'] = String(Math.floor(left * TOKENS_A_REQUEST))
      headers['x-ratelimit-reset-tokens'] =
        `${Math.floor(fullInMs / 60_000)}m${((fullInMs % 60_000) / 1000).toFixed(3)}s`
    }
    return { isAccepted, headers }
  }
}

/** How many requests a limit allows from a first request until a last one that is `spanMs` later. */
export function allowedIn(spanMs: number, { limit, periodMs, kept }: LimitOptions): number {
  const periods = spanMs / periodMs
  return limit * (1 + (kept === 'bucket' ? periods : Math.floor(periods)))
}
