// Changes to one table that arrive together are journaled in one commit, and reach the file in one write.

import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { basename } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { LRUCache } from 'lru-cache'
import { Refusal } from '#core/errors/refusal.ts'
import type { FileWrite } from '#core/run/file-record.ts'
import { appendToFile } from '../../system/append-file.ts'
import { giveWay } from '../../system/give-way.ts'
import { withLock } from '../../system/lock.ts'
import { type Edit, openTableEditor, type TableEditor } from '../../tools/tables/edit/editor.ts'
import { MAX_TEXT_TABLE_BYTES } from '../../tools/tables/table.ts'
import { digestOf, MAX_SHOWN_BYTES, MAX_TRIES, replaceUnchanged } from '../files/write.ts'
import { fileStats, stampAt } from '../step-files.ts'
import type { LiveRun } from '../types.ts'
import { lockOn, waitForLock } from './locks.ts'

/** A table stays in memory for this long after a write, so that the next one need not parse it. */
const OPEN_MS = 30_000
/** A batch grows with the file that it must rewrite, so that each change pays for about this many bytes. */
const BYTES_PER_CHANGE = 2000
/** A batch stops waiting when no change has come for this many turns of the event loop. */
const QUIET_TICKS = 4
/** Opening a table up to this size again costs next to nothing. */
const SMALL_TABLE_BYTES = 2 ** 14

export interface RowChange {
  run: LiveRun
  apply(editor: TableEditor): Promise<Edit>
  /** Appends the event that announces the write. */
  journal(change: FileWrite): void
}

interface Request extends RowChange {
  /** Null says that the file is locked. */
  resolve(edit: Edit | null): void
  reject(error: unknown): void
}

const queues = new Map<string, Request[]>()
const editors = new LRUCache<string, { stamp: string; editor: TableEditor; rewritten: number }>({
  max: 16,
  ttl: OPEN_MS,
  ttlAutopurge: true,
})

/** How many changes the next write to this table should carry. It is 0 for a table that is only added to. */
export function batchSizeFor(path: string): number {
  return Math.floor((editors.peek(path)?.rewritten ?? 0) / BYTES_PER_CHANGE)
}

export function openEditor(path: string): Promise<TableEditor> {
  const stats = fileStats(path)
  if (stats && stats.size > MAX_TEXT_TABLE_BYTES)
    throw new Refusal(`${basename(path)} is larger than 500 MB. Split it.`)
  return openTableEditor(stats ? readFileSync(path) : Buffer.alloc(0), basename(path))
}

/** Gives the requests that are still to be done. */
async function tryBatch(path: string, batch: Request[]): Promise<Request[]> {
  const [stamp, stats] = [stampAt(path), fileStats(path)]
  const cached = editors.get(path)
  // It goes back into the cache only once the file matches it again.
  editors.delete(path)
  const editor = cached?.stamp === stamp ? cached.editor : await openEditor(path)
  const edits = new Map<Request, Edit>()
  for (const request of batch) {
    try {
      request.run.signal.throwIfAborted()
      edits.set(request, await request.apply(editor))
    } catch (error) {
      request.reject(error)
      return batch.filter((other) => other !== request && !refuseIfStopped(other))
    }
  }
  const writers = batch.filter((request) => edits.get(request)?.record)
  const [first] = writers
  let rewritten = cached?.rewritten ?? 0
  if (first) {
    await giveWay()
    const saved = await editor.save()
    await giveWay()
    rewritten = 'bytes' in saved ? saved.bytes.length : 0
    const old = await digestOf(first.run, path, { stats })
    const before = stats ? old.copy().digest('hex') : null
    const digest = 'append' in saved ? old.update(saved.append) : createHash('sha256').update(saved.bytes)
    const bytes = 'append' in saved ? Number(stats?.size ?? 0) + saved.append.length : saved.bytes.length
    const after = digest.copy().digest('hex')
    const runs = [...new Set(writers.map(({ run }) => run))]
    const isShown = stats && stats.size <= MAX_SHOWN_BYTES
    for (const run of runs) if (isShown && !run.state.files.has(path)) run.storeFile(readFileSync(path))
    if (writers.some(({ run }) => run.signal.aborted)) return batch.filter((request) => !refuseIfStopped(request))
    for (const request of writers) {
      const blob = request.run.storeFile(edits.get(request)?.record ?? Buffer.alloc(0))
      request.journal({
        path,
        before,
        after,
        bytes,
        patch: { kind: 'rows', blob },
        unseen: writers.length > 1 || undefined,
      })
    }
    await Promise.all(runs.map((run) => run.committed()))
    if (stampAt(path) !== stamp) return batch
    if ('append' in saved) appendToFile(path, saved.append)
    else if (!replaceUnchanged(path, saved.bytes, stamp)) return batch
    const { files } = first.run.parts
    files.lastWrites.set(path, { stamp: stampAt(path), tick: ++files.tick, digest: { hash: digest, bytes } })
  }
  // The editor that made a file holds all its rows from then on, where one that opens it need only add to it.
  if (stats || rewritten > SMALL_TABLE_BYTES) editors.set(path, { stamp: stampAt(path), editor, rewritten })
  for (const [request, edit] of edits) request.resolve(edit)
  return []
}

function refuseIfStopped({ run: { signal }, reject }: Request): boolean {
  if (signal.aborted) reject(signal.reason)
  return signal.aborted
}

async function writeBatch(path: string, batch: Request[]): Promise<void> {
  let rest = batch
  try {
    for (let tries = 0; rest.length > 0; tries++) {
      if (tries > MAX_TRIES + batch.length)
        throw new Error(`${basename(path)} was not written, because another program keeps changing it.`)
      if (lockOn(path)) for (const request of rest.splice(0)) request.resolve(null)
      else rest = await tryBatch(path, rest)
    }
  } catch (error) {
    // One change can spoil the save for all, so each is then tried alone.
    if (rest.length > 1 && error instanceof Refusal) for (const request of rest) await writeBatch(path, [request])
    else for (const request of rest) request.reject(error)
  }
}

function enqueue(path: string, request: Request): void {
  const waiting = queues.get(path)
  if (waiting) waiting.push(request)
  else {
    queues.set(path, [request])
    void withLock(request.run.parts.files.locks, path, async () => {
      // Meanwhile more changes arrive, and the calls of the batch before journal that they have finished.
      const batch = queues.get(path) ?? []
      for (
        let quiet = 0, known = 0;
        known === 0 || (quiet < QUIET_TICKS && known < batchSizeFor(path));
        known = batch.length
      ) {
        await setImmediate()
        quiet = batch.length === known ? quiet + 1 : 0
      }
      queues.delete(path)
      await writeBatch(path, batch)
    })
  }
}

/** Makes one change to a table's rows, exactly once. It waits while a spreadsheet program has the file open. */
export async function changeRows(path: string, change: RowChange): Promise<Edit> {
  for (;;) {
    const edit = await new Promise<Edit | null>((resolve, reject) => enqueue(path, { ...change, resolve, reject }))
    if (edit) return edit
    await waitForLock(change.run, path)
  }
}
