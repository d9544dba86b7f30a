import type { Screen } from '#core/chat/help.ts'
import type { RunState } from '#core/run/state.ts'
import { callsMadeBy } from '#core/run/state.ts'

/** Agents may quote their memory, so one chat reads the runs of one work context: that of the first which it opens. */
export interface Reading {
  /** Empty for no work context, and missing until a run has been opened. */
  context?: string
}

/** What a reply starts from. */
export type Question = Screen & Reading

/** The context of the runs that a reply, or one before it in its chat, has read. */
export function contextReadBy({ setup, tasks }: RunState): string | undefined {
  const calls = callsMadeBy(tasks.values())
  const readings = [setup.errand, ...calls].map((each) => each?.data as Reading | undefined)
  return readings.find((each) => each?.context !== undefined)?.context
}
