import type { ResolvedWorkflow } from '#core/run/setup.ts'
import type { Journal } from '../store/journal.ts'
import { type AdmitParts, admit } from './admit.ts'
import { type AttachmentParts, discardAttachments, handOverAttachments, placeAttachments } from './attachments.ts'
import type { Environments } from './environments.ts'
import type { PreparedRun } from './prepare.ts'
import type { StartOptions } from './request.ts'
import type { Worktrees } from './worktrees/worktrees.ts'

export interface CommitParts extends AdmitParts, AttachmentParts {
  environments: Environments
  worktrees: Worktrees
}

/** Stores a prepared run and hands it to the engine. `resolved` is its workflow before any move into a worktree. */
export async function commitRun(
  parts: CommitParts,
  resolved: ResolvedWorkflow,
  { runId, setup, attachments, store }: PreparedRun,
  { env, alongside, sync }: StartOptions,
): Promise<void> {
  const { engine, environments, worktrees } = parts
  if (env) await environments.remember(runId, resolved, env)
  try {
    if (attachments.length > 0) await placeAttachments(parts, runId, attachments)
    // Another run may have started, or trust may have been revoked, while this run was being prepared.
    admit(parts, resolved, setup.kind === 'chat')
    if (setup.worktree && setup.worktree.id !== runId) worktrees.requireFree(setup.worktree.id)
  } catch (error) {
    await environments.forget(runId)
    if (attachments.length > 0) await discardAttachments(parts, runId)
    throw error
  }
  const addToFirstCommit = (journal: Journal): void => {
    store(journal)
    if (attachments.length > 0) journal.alongside(() => handOverAttachments(parts, runId))
    if (alongside) journal.alongside(() => alongside(runId))
  }
  await engine.start(runId, setup, addToFirstCommit, { sync })
}
