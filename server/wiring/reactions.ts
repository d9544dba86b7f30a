import type { Features } from './features.ts'

/** Tells each part of the changes in others that concern it. */
export function connectParts(parts: Features): void {
  const { journals, history, worktrees, queue, factory } = parts
  const tidy = (work: Promise<unknown>): void => void work.catch((error) => parts.log('Could not tidy up', error))

  queue.changed.on(() => tidy(parts.drafts.tidy()))
  history.removed.on((runId) => {
    for (const forget of [parts.outbox.forgetRun, parts.notes.forgetRun, worktrees.release]) tidy(forget(runId))
  })
  journals.committed.on(({ id, setup, ended }, _, changes) => {
    if (ended?.status === 'completed') tidy(parts.environments.forget(id))
    if (changes.runs && (setup.worktree || setup.source === 'factory')) factory.changed.emit()
  })
  for (const source of [worktrees.changed, parts.saver.saved, parts.watcher.changed])
    source.on(() => factory.changed.emit())

  // Each of these may be what a queued request was waiting for.
  for (const remedy of [parts.vault.changed, parts.mcp.saved.turnedOn, parts.providers.changed])
    remedy.on(() => queue.drain())
  parts.trust.changed.on((file) => queue.drain(file))
}
