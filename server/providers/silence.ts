/** Why a try was given up: no part of a reply came in time. */
export class Silence extends Error {}

export interface Watch {
  /** Aborts with the caller's signal, or with a `Silence`. */
  signal: AbortSignal
  heard(): void
  end(): void
}

/** The socket's own time-out would not do, since keep-alives hold it off for ever. */
export function watchForSilence(caller: AbortSignal, idleMs: number): Watch {
  caller.throwIfAborted()
  const controller = new AbortController()
  const passOn = (): void => controller.abort(caller.reason)
  const timer = setTimeout(() => controller.abort(new Silence()), idleMs)
  caller.addEventListener('abort', passOn)
  return {
    signal: controller.signal,
    heard: () => void timer.refresh(),
    end() {
      clearTimeout(timer)
      caller.removeEventListener('abort', passOn)
    },
  }
}
