import { must } from '#core/collections/maps.ts'
import { answeredOf } from '#core/run/answered.ts'
import type { RunEvent } from '#core/run/events.ts'
import { contextTokens } from '#core/run/message.ts'
import { outcomeOf, type RunState, statusOf } from '#core/run/state.ts'
import { clip, roundedUsd } from '#core/text/format.ts'
import { sqlOf } from './connection.ts'
import { openSpend } from './spend.ts'
import type { Store } from './store.ts'

/** This says which lists a batch of events has changed. */
export interface Changes {
  runs: boolean
  prompts: boolean
}

/** Updates a run's rows in `Run` and `Prompt` from its state. It runs inside the commit of `events`. */
export type Summarise = (events: readonly RunEvent[]) => Changes

export function openSummaries(store: Store): (run: RunState) => Summarise {
  const sql = sqlOf(store)
  const addSpend = openSpend(store)
  const insertRun = sql.prepare(`
    INSERT INTO Run (id, kind, file, workflowId, name, message, source, startedAt,
      status, outcome, parked, costUsd, costKnown, tokens, error)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'running', 'running', 0, 0, 1, 0, '')`)
  const setStatus = sql.prepare(
    'UPDATE Run SET status = ?, outcome = ?, parked = ?, error = ?, endedAt = ? WHERE id = ?',
  )
  const setCost = sql.prepare('UPDATE Run SET costUsd = ?, listUsd = ?, costKnown = ?, tokens = ? WHERE id = ?')
  const insertPrompt = sql.prepare("INSERT INTO Prompt (id, runId, status, openedAt, body) VALUES (?, ?, 'open', ?, ?)")
  const closePrompt = sql.prepare('UPDATE Prompt SET status = ?, body = ? WHERE id = ?')

  return (run) => {
    const listed = new Set(run.openPrompts.keys())
    let lastStatus = ''
    let lastTokens = 0

    return (events) => {
      const changes = { runs: false, prompts: false }
      addSpend(run, events)
      for (const event of events) {
        if (event.type === 'run.started') {
          const { kind, team: resolved, message, source } = event.setup
          insertRun.run(
            run.id,
            kind,
            resolved.file,
            resolved.workflow.id,
            resolved.workflow.name,
            clip(message, 500),
            source,
            event.time,
          )
        } else if (event.type === 'prompt.opened') {
          insertPrompt.run(event.id, run.id, event.time, JSON.stringify(must(run.prompts.get(event.id), 'a prompt')))
          listed.add(event.id)
          changes.prompts = true
        }
      }
      for (const id of listed.size === run.openPrompts.size ? [] : listed) {
        if (run.openPrompts.has(id)) continue
        const answered = answeredOf(must(run.prompts.get(id), 'a prompt'))
        closePrompt.run(answered ? 'answered' : 'closed', answered ? JSON.stringify(answered) : '', id)
        listed.delete(id)
        changes.prompts = true
      }

      const status = [
        statusOf(run),
        outcomeOf(run),
        Number(run.parked),
        run.ended?.error ?? '',
        run.ended?.time ?? null,
      ]
      if (status.join() !== lastStatus) {
        setStatus.run(...status, run.id)
        lastStatus = status.join()
        changes.runs = true
      }
      const tokens = contextTokens(run.tokens) + run.tokens.output
      if (tokens !== lastTokens || changes.runs)
        setCost.run(roundedUsd(run.costUsd), roundedUsd(run.listUsd), Number(run.costKnown), tokens, run.id)
      lastTokens = tokens
      return changes
    }
  }
}
