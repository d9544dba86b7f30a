// The part of the fold that follows files.

import { must } from '../collections/maps.ts'
import { absoluteIn, attachmentName } from '../workflow/paths.ts'
import { runsWorkflow } from '../workflow/step.ts'
import type { FileVersion } from './effect.ts'
import type { EventOf, OutputFile } from './events.ts'
import { authorshipOf, type FileWrite, isOwnFile, noteWrite, type SeenVersion } from './file-record.ts'
import { isWrittenBy, noteRowsWritten } from './rows.ts'
import { type RunSetup, workflowsOf } from './setup.ts'
import type { CallState, RunState, TaskState } from './state.ts'

/** Attachments are outside content from the start. A call that reads one is journaled under its bare name. */
export function attachedPathsOf({ files, team }: RunSetup): string[] {
  const folders = files.length > 0 ? workflowsOf(team).map(({ folder }) => folder) : []
  return files.flatMap(({ path }) => [path, ...folders.map((folder) => absoluteIn(folder, attachmentName(path)))])
}

export function noteSeen(task: TaskState, absolute: string, version: SeenVersion): void {
  task.seen ??= new Map()
  task.seen.set(absolute, version)
}

function noteLanded(run: RunState, task: TaskState, change: FileWrite): void {
  const { after, movedFrom, mode } = change
  const file = noteWrite(run.files, change, authorshipOf(change), run.time)
  if (after === null) file.mode ??= mode
  if (movedFrom) {
    noteLanded(run, task, { path: movedFrom, before: after, after: null, bytes: 0, mode })
    const source = must(run.files.get(movedFrom), movedFrom)
    if (!isOwnFile(source)) file.movedFrom = source.movedFrom ?? movedFrom
    if (run.outsideFiles.has(movedFrom)) run.outsideFiles.add(change.path)
  }
  // A joined text takes a quarter of the memory of one from a template, which keeps its pieces.
  noteRowsWritten(run.rows, [run.id, run.seq, run.rows.standing.size].join(' '), task.at, change)
  const isRead = change.basis !== undefined || task.seen?.get(change.path)?.isRead
  noteSeen(task, change.path, { hash: change.unseen ? '' : change.after, isRead })
}

function noteRead(task: TaskState, read: readonly FileVersion[]): void {
  for (const { path, hash } of read) {
    if (hash) noteSeen(task, absoluteIn(task.step.resolved.folder, path), { hash, isRead: true })
  }
}

export function noteUnaskedReads(task: TaskState, { read }: EventOf<'agent.read'>): void {
  noteRead(task, read)
  task.unaskedReads ??= []
  task.unaskedReads.push(...read)
}

export function noteFinishedCall(run: RunState, task: TaskState, { effect, change, result, landed }: CallState): void {
  if (effect?.kind === 'read') noteRead(task, effect.read)
  if (change && !result?.isError && !landed) noteLanded(run, task, change)
}

export function noteCutOffWrites(run: RunState, { writes = [] }: EventOf<'run.ended'>): void {
  for (const { at, turn, call, landed } of writes) {
    const task = must(run.tasks.get(at), `task ${at}`)
    const made = must(task.turns[turn]?.calls[call], 'the call')
    if (landed && made.change) noteLanded(run, task, made.change)
    Object.assign(made, landed ? { landed } : { change: undefined })
  }
}

/** What file tools wrote is in the record already, and in the order of writing, which steps need not finish in. */
export function noteOutput(run: RunState, task: TaskState, { path, hash, declared, patched }: OutputFile): void {
  const absolute = absoluteIn(task.step.resolved.folder, path)
  let file = run.files.get(absolute)
  if (!file || (declared && !patched && file.after !== hash && !runsWorkflow(task.step.step))) {
    // An attempt that failed may have written the file already.
    const before = run.tasks.get(task.at.replace(/~\d+$/, ''))?.baseline?.[path]?.hash ?? null
    file = noteWrite(run.files, { path: absolute, before, after: hash }, 'made', run.time)
  }
  if (declared) file.declared = true
}

/** A later re-run must know that a reused task took these files away, and that nobody else did. */
export function noteReusedRemovals({ files, time }: RunState, task: TaskState): void {
  for (const name of task.outcome?.removed ?? []) {
    const path = absoluteIn(task.step.resolved.folder, name)
    if (!files.has(path)) noteWrite(files, { path, before: null, after: null }, 'made', time)
  }
}

/** Taking rows out is a patch like any other, so undoing the run puts them back. */
export function noteRowsRemoved(run: RunState, { ids, made }: EventOf<'rows.removed'>): void {
  const { removing, standing } = run.rows
  const change = removing.get(ids[0] ?? '')?.change
  if (made && change) noteWrite(run.files, change, 'patched', run.time)
  removing.delete(ids[0] ?? '')
  for (const id of ids) {
    const rows = standing.get(id)
    standing.delete(id)
    if (!rows || !made || isWrittenBy(run.id, rows)) continue
    run.rows.displaced ??= []
    run.rows.displaced.push(rows)
  }
}

/** Undoing the run afterwards brings back the bytes that were displaced. */
export function noteRestored(run: RunState, { path, hash, displaced }: EventOf<'file.restored'>): void {
  const file = must(run.files.get(path), path)
  Object.assign(file, { time: run.time, accepted: hash === file.after ? undefined : hash })
  if (displaced === undefined) return
  Object.assign(file, { before: displaced, patches: undefined, replaced: undefined, interleaved: undefined })
}
