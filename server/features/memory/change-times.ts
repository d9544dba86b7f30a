import * as z from 'zod'
import type { Layer } from '#core/memory/line.ts'
import type { Clock } from '../../system/clock.ts'
import type { MemoryStore } from './store.ts'

/** Records when each layer last changed, so that a re-run can tell whether earlier results are still valid. */
export interface ChangeTimes {
  /** Must be called inside a write. */
  touch(layer: Layer, now?: number): void
  of(layer: Layer): number
}

export function openChangeTimes(memoryStore: MemoryStore, clock: Clock): ChangeTimes {
  const table = memoryStore.open('stamps', () => z.number())
  const of: ChangeTimes['of'] = (layer) => table.all().get(layer) ?? 0
  return {
    of,
    touch(layer, now = clock.now()) {
      if (of(layer) !== now) table.set(layer, now)
    },
  }
}
