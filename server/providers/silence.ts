import { entry } from '#core/collections/maps.ts'

/** An attempt is aborted with this error when no part of a reply arrives in time. */
export class Silence extends Error {}

/** Watchers are told of a silence once it has lasted this long, or half of the time-out. */
const QUIET_MS = 60_000

export interface Watch {
  /** Aborts with the caller's signal, or with a `Silence`. */
  signal: AbortSignal
  heard(): void
  end(): void
}

interface Watched {
  controller: AbortController
  heardAt: number
  isQuiet: boolean
  onQuiet(ms: number): void
}

/** A signal walks through its listeners to add or remove one, so the calls of a wide run share one listener. */
const followers = new WeakMap<AbortSignal, Set<AbortController>>()

function passOnAbort(this: AbortSignal): void {
  for (const controller of followers.get(this) ?? []) controller.abort(this.reason)
}

/** Gives the function that stops following. A signal that is made of others is never freed while it has a listener. */
function follow(caller: AbortSignal, controller: AbortController): () => void {
  const controllers = entry(followers, caller, () => new Set())
  if (controllers.add(controller).size === 1) caller.addEventListener('abort', passOnAbort)
  return () => {
    controllers.delete(controller)
    if (controllers.size === 0) caller.removeEventListener('abort', passOnAbort)
  }
}

/**
 * Gives the function that watches one attempt. All attempts share one timer. The socket's own time-out is not enough,
 * because keep-alive messages reset it indefinitely.
 */
export function createSilenceWatcher(idleMs: number): (caller: AbortSignal, onQuiet: Watched['onQuiet']) => Watch {
  const quietMs = Math.min(QUIET_MS, idleMs / 2)
  const all = new Set<Watched>()
  let isTimerSet = false

  function check(): void {
    // No attempt that begins or is heard from now on is due any sooner than this.
    let waitMs = quietMs
    for (const watched of all) {
      const silentMs = performance.now() - watched.heardAt
      if (!watched.isQuiet && silentMs >= quietMs) {
        watched.isQuiet = true
        watched.onQuiet(quietMs)
      }
      if (silentMs >= idleMs) watched.controller.abort(new Silence())
      else waitMs = Math.min(waitMs, (watched.isQuiet ? idleMs : quietMs) - silentMs)
    }
    isTimerSet = all.size > 0
    if (isTimerSet) setTimeout(check, waitMs).unref()
  }

  return (caller, onQuiet) => {
    caller.throwIfAborted()
    const controller = new AbortController()
    const watched: Watched = { controller, heardAt: performance.now(), isQuiet: false, onQuiet }
    const stopFollowing = follow(caller, controller)
    all.add(watched)
    if (!isTimerSet) setTimeout(check, quietMs).unref()
    isTimerSet = true
    return {
      signal: controller.signal,
      heard() {
        watched.heardAt = performance.now()
        watched.isQuiet = false
      },
      end() {
        all.delete(watched)
        stopFollowing()
      },
    }
  }
}
