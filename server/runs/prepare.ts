import { join } from 'node:path'
import { must } from '#core/collections/maps.ts'
import type { ResolvedWorkflow, RunSetup } from '#core/run/setup.ts'
import type { RunState } from '#core/run/state.ts'
import type { Worktree } from '#core/run/worktree.ts'
import { askedBySaved, isWatchedFile } from '#core/triggers/saved.ts'
import { recordDirOf } from '../engine/record.ts'
import type { Blobs } from '../store/blobs.ts'
import type { Journal } from '../store/journal.ts'
import { newId } from '../system/hash.ts'
import type { Documents } from '../tools/documents/read.ts'
import { type ReadAttachment, readAttachments } from './attachments.ts'
import type { CheckParts, Inspection } from './check.ts'
import { attachDelivery, inboxOf } from './delivery-file.ts'
import { mailPayload, savedPayload, watchedPayload, webhookPayload } from './payload.ts'
import type { RunRequest } from './request.ts'
import { inheritedDate } from './rerun.ts'
import { wholeWorkflow } from './resolve-request.ts'
import { inheritedWorktree } from './worktrees/inherit.ts'
import { movedTo } from './worktrees/place.ts'
import type { Worktrees } from './worktrees/worktrees.ts'

export interface PrepareParts extends CheckParts {
  home: string
  blobs: Blobs
  documents: Documents
  worktrees: Worktrees
}

/** A run that is ready to be stored. */
export interface PreparedRun {
  runId: string
  setup: RunSetup
  attachments: ReadAttachment[]
  /** Adds the attachments, the reused results and the worktree to the run's first commit. */
  store(journal: Journal): void
}

async function worktreeFor(
  worktrees: Worktrees,
  id: RunRequest['worktree'],
  resolved: ResolvedWorkflow,
  runId: string,
): Promise<Worktree | undefined> {
  if (typeof id === 'string') return worktrees.requireFree(id)
  return resolved.workflow.worktree ? worktrees.plan(resolved, runId) : undefined
}

/** Reads a checked request's files, plans its worktree and what it reuses from `parent`, and builds its setup. */
export async function prepareRun(
  { home, blobs, documents, loader, models, reruns, worktrees, today }: PrepareParts,
  request: RunRequest,
  { resolved, inputs }: Inspection,
  parent: RunState | undefined,
  capUsd: number | undefined,
): Promise<PreparedRun> {
  const { keep, delivered, webhook, triggerFile, sample } = request
  const runId = newId('run')
  const attachments = await readAttachments(
    [...(request.files ?? []), ...(triggerFile ? [triggerFile] : [])],
    join(recordDirOf(home, runId), 'files'),
  )
  const body = delivered && must(await blobs.exact(delivered.blob), "a delivery's body")
  const delivery = delivered && body ? [attachDelivery(inboxOf(resolved, home), delivered, body)] : []
  let { payload } = request
  if (triggerFile && isWatchedFile(resolved.workflow.triggers, triggerFile))
    payload = watchedPayload(resolved, triggerFile)
  else if (triggerFile) payload = await savedPayload(must(attachments.at(-1), 'the saved body'), documents, resolved)
  else if (body && request.mail) payload = await mailPayload(documents, body, request.mail)
  else if (body && webhook) payload = await webhookPayload(resolved, body, webhook)
  const inherited = keep && parent && (await inheritedWorktree(worktrees, keep, parent, resolved))
  const worktree = await worktreeFor(worktrees, inherited?.id ?? request.worktree, resolved, runId)
  const inWorktree = (each: ResolvedWorkflow): ResolvedWorkflow => (worktree ? movedTo(worktree, each) : each)
  const isPartial = (request.only ?? keep?.model) !== undefined
  const setup: RunSetup = {
    team: inWorktree(resolved),
    worktree,
    ...(request.chat ? { kind: 'chat', chat: request.chat } : { kind: sample ? 'try' : 'workflow', sample }),
    message: request.message ?? askedBySaved(resolved.workflow.triggers, triggerFile).message ?? '',
    inputs,
    files: [...attachments.map(({ attachment }) => attachment), ...delivery],
    date: inheritedDate(keep, parent) ?? sample?.date ?? today(),
    source: request.source,
    trigger: request.trigger,
    payload,
    unattended: request.unattended ?? false,
    capUsd,
    whole: isPartial ? inWorktree(wholeWorkflow({ loader, models, reruns }, request)) : undefined,
  }
  const reused =
    keep && parent && inherited?.canReuse ? await reruns.prepare(parent, { ...setup, runId }, keep) : undefined
  setup.parent = reused?.parent
  return {
    runId,
    setup,
    attachments,
    store(journal) {
      if (delivered) journal.alongside(() => blobs.share(runId, delivered.blob))
      for (const { attachment, bytes } of attachments) journal.storeFile(bytes, attachment.blob)
      reused?.store(journal)
      if (worktree) journal.alongside(() => worktrees.assign(worktree, runId))
    },
  }
}
