import type { Features } from './features.ts'

/** Queries that are out of date whenever others are. */
const FOLLOWERS: Record<string, string[]> = {
  editor: ['rerun', 'cost.routes'],
  'launcher.draft': ['rerun'],
  memory: ['rerun'],
  providers: ['cost.routes'],
  queue: ['triggers'],
  runs: ['rerun', 'triggers'],
  workflows: ['triggers', 'team'],
}

/** Turns each part's changes into the names of the queries that the window must ask again. */
export function sendNotices(parts: Features): void {
  const { changed } = parts
  const sources: [source: { on(listener: () => void): unknown }, ...keys: string[]][] = [
    [parts.conversations.changed, 'conversations', 'team.notes'],
    [parts.drafts.changed, 'launcher.draft', 'launcher.prompt'],
    [parts.factory.changed, 'factory.all', 'factory.toReview', 'factory.state', 'factory.item'],
    [parts.history.removed, 'runs', 'prompts'],
    [parts.mcp.changed, 'mcp.list', 'workflows.servers'],
    [parts.memory.changed, 'memory'],
    [parts.notes.changed, 'team.summary', 'team.notes'],
    [parts.operator.changed, 'operator'],
    [parts.outbox.changed, 'outbox'],
    [parts.providers.changed, 'providers'],
    [parts.queue.changed, 'queue'],
    [parts.saver.saved, 'editor', 'memory.filing', 'workflows'],
    [parts.search.changed, 'search'],
    [parts.trust.changed, 'workflows'],
    [parts.vault.changed, 'secrets'],
    [parts.versions.changed, 'versions'],
    [parts.watcher.changed, 'editor', 'memory.filing', 'workflows'],
    [parts.worktrees.changed, 'worktrees.changes'],
  ]
  const send = (keys: string[] = []): void => {
    for (const key of keys) changed.emit(key)
  }
  for (const [source, ...keys] of sources) source.on(() => send(keys))
  changed.on((key) => send(FOLLOWERS[key]))

  parts.journals.committed.on(({ setup, ended }, events, changes) => {
    if (changes.runs) changed.emit('runs')
    if (changes.prompts || ended) changed.emit('prompts')
    if (ended && setup.worktree) changed.emit('worktrees.changes')
    if (events.some((event) => event.type === 'step.finished' && event.outcome.choice)) changed.emit('team.summary')
  })
}
