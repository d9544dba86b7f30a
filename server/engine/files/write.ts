import { createHash, type Hash } from 'node:crypto'
import { closeSync, createReadStream, fstatSync, openSync, readFileSync } from 'node:fs'
import { basename } from 'node:path'
import type { CallAddress } from '#core/run/events.ts'
import type { FileWrite } from '#core/run/file-record.ts'
import { appendToFile } from '../../system/append-file.ts'
import { freeingChunks } from '../../system/free-chunks.ts'
import { hashOf } from '../../system/hash.ts'
import { withLock } from '../../system/lock.ts'
import { replaceFile } from '../../system/replace-file.ts'
import type { PatchPlan } from '../../tools/tool.ts'
import { withSecretsRestored } from '../redaction-marks.ts'
import { fileStats, stampAt, stampOf } from '../step-files.ts'
import type { LiveRun, Task } from '../types.ts'
import { noteWritten, requireFolder, waitForReaders } from './place.ts'
import { type Found, inTurn, isOwnCommandsChange, isStale, refuseStale, versionSeenBy } from './stale.ts'

/** A patched file up to this size is also stored whole, before the run and after it, so that both can be shown. */
export const MAX_SHOWN_BYTES = 2 ** 20
/** A write starts again if something outside changes the file while the write is being journaled. */
export const MAX_TRIES = 20

interface PreparedWrite {
  change: FileWrite
  /** Gives false if the file no longer has this stamp, and was left as it is. */
  write(stamp: string): boolean
  digest?: Hash
}

class ChangedMeanwhile extends Error {}

export function readFound(path: string): Found & { bytes?: Buffer } {
  const stats = fileStats(path)
  const bytes = stats && readFileSync(path)
  return { stats, bytes, hash: bytes && hashOf(bytes) }
}

/**
 * Replaces a file unless another program writes to it first. Such a write may come in the very moment of the rename and
 * go to the old file, so that is held open, looked at afterwards, and put back if it has changed. Windows cannot
 * replace an open file, which rules that out.
 */
export function replaceUnchanged(path: string, bytes: Buffer, stamp: string): boolean {
  if (!stamp || process.platform === 'win32') {
    replaceFile(path, bytes)
    return true
  }
  const old = openSync(path, 'r')
  try {
    const before = fstatSync(old, { bigint: true })
    if (stampOf(before) !== stamp) return false
    replaceFile(path, bytes, {
      beforeRename() {
        if (stampAt(path) !== stamp) throw new ChangedMeanwhile()
      },
    })
    const after = fstatSync(old, { bigint: true })
    if (after.size === before.size && after.mtimeNs === before.mtimeNs) return true
    replaceFile(path, readFileSync(old))
    return false
  } catch (error) {
    if (error instanceof ChangedMeanwhile) return false
    throw error
  } finally {
    closeSync(old)
  }
}

/**
 * Journals a change and then makes it, unless the file has changed from outside in the meantime. `prepare` gives
 * undefined if there is nothing to change.
 */
export function commitChange(
  run: LiveRun,
  folder: string,
  path: string,
  prepare: () => PreparedWrite | undefined | Promise<PreparedWrite | undefined>,
  journal: (change: FileWrite) => void,
): Promise<void> {
  return withLock(run.parts.files.locks, path, async () => {
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      requireFolder(run, folder)
      const stamp = stampAt(path)
      const prepared = await prepare()
      if (!prepared) return
      const { change, write, digest } = prepared
      journal(change)
      await run.committed()
      if (!change.patch) await waitForReaders(run, path)
      run.signal.throwIfAborted()
      if (stampAt(path) !== stamp) continue
      if (!stamp) requireFolder(run, folder)
      const known = digest && { hash: digest, bytes: change.bytes }
      if (write(stamp)) return noteWritten(run, path, change.patch && { digest: known })
    }
    throw new Error(`${basename(path)} was not written, because another program keeps changing it.`)
  })
}

function commitWrite(
  { run, scope }: Task,
  address: CallAddress,
  path: string,
  prepare: () => PreparedWrite | Promise<PreparedWrite>,
): Promise<void> {
  const journal = (change: FileWrite): void => run.append({ type: 'tool.writing', ...address, change })
  return commitChange(run, scope.resolved.folder, path, prepare, journal)
}

/** Replaces a file with `content`, or with what an edit makes of its bytes. It throws if the write is stale. */
export function writeVersion(
  task: Task,
  address: CallAddress,
  path: string,
  content: Buffer | (() => Buffer),
): Promise<void> {
  const { run } = task
  const isEdit = typeof content === 'function'
  function prepare(): PreparedWrite {
    const found = readFound(path)
    const isRead = versionSeenBy(task, path)?.isRead
    const stale = isStale(task, address, path, found)
    if (stale) {
      // An edit is made on the current bytes, so it is stale only if it was decided on from an older version.
      const isBlind = !isRead && !task.state.seen?.has(path)
      // Two agents that count on from the same number write the same bytes, so equal bytes prove nothing after a read.
      const losesNothing = isEdit
        ? isBlind || isOwnCommandsChange(task, path, found)
        : !isRead && found.bytes?.equals(content)
      if (!losesNothing) throw refuseStale(task, address, path, found)
    }
    const bytes = withSecretsRestored(task, found.bytes, isEdit ? content() : content)
    const after = hashOf(bytes)
    task.lastWritten = bytes.length <= MAX_SHOWN_BYTES ? { hash: after, bytes } : undefined
    const change: FileWrite = {
      path,
      before: found.bytes ? run.storeFile(found.bytes, found.hash) : null,
      after: run.storeFile(bytes, after, found.hash),
      bytes: bytes.length,
      basis: isEdit ? 'edited' : isRead && found.stats ? 'rewritten' : undefined,
      unseen: (stale && isEdit) || undefined,
    }
    return { change, write: (stamp) => replaceUnchanged(path, bytes, stamp) }
  }
  return inTurn(task, path, () => commitWrite(task, address, path, prepare))
}

/**
 * Replaces a file with what `rebuild` makes of it. If that changes only one part, such as a sheet, the write is stale
 * only when the task has read an older version.
 */
export function writeRebuilt(
  task: Task,
  address: CallAddress,
  path: string,
  rebuild: () => Promise<Buffer>,
  isPart: boolean,
): Promise<void> {
  const { run } = task
  async function prepare(): Promise<PreparedWrite> {
    const found = readFound(path)
    const isRead = versionSeenBy(task, path)?.isRead
    const stale = isStale(task, address, path, found)
    if (stale && (isRead || !isPart)) throw refuseStale(task, address, path, found)
    const bytes = await rebuild()
    const change: FileWrite = {
      path,
      before: found.bytes ? run.storeFile(found.bytes, found.hash) : null,
      after: run.storeFile(bytes, undefined, found.hash),
      bytes: bytes.length,
      basis: isPart ? 'edited' : isRead && found.stats ? 'rewritten' : undefined,
      unseen: stale || undefined,
    }
    return { change, write: (stamp) => replaceUnchanged(path, bytes, stamp) }
  }
  return inTurn(task, path, () => commitWrite(task, address, path, prepare))
}

export async function digestOf({ parts }: LiveRun, path: string, { stats }: Found): Promise<Hash> {
  const last = parts.files.lastWrites.get(path)
  // The size differs if another program appended in the same moment.
  if (stats && last?.digest?.bytes === Number(stats.size) && last.stamp === stampOf(stats))
    return last.digest.hash.copy()
  const digest = createHash('sha256')
  if (stats && stats.size <= MAX_SHOWN_BYTES) digest.update(readFileSync(path))
  else if (stats) for await (const chunk of freeingChunks(createReadStream(path))) digest.update(chunk)
  return digest
}

/** Changes a part of a file, whatever others have done to the rest. */
export function writePatch(
  task: Task,
  address: CallAddress,
  path: string,
  plan: () => PatchPlan | Promise<PatchPlan>,
): Promise<void> {
  const { run } = task
  return commitWrite(task, address, path, async () => {
    const stats = fileStats(path)
    const planned = await plan()
    const digest = await digestOf(run, path, { stats })
    const hash = stats && digest.copy().digest('hex')
    const offset = Number(stats?.size ?? 0)
    if (stats && offset <= MAX_SHOWN_BYTES && !run.state.files.has(path)) run.storeFile(readFileSync(path))
    const common = { path, before: hash ?? null, unseen: isStale(task, address, path, { stats, hash }) || undefined }
    if (!('append' in planned)) {
      const { bytes, kind, record } = planned
      const patch = { kind, blob: run.storeFile(record) }
      const change = { ...common, after: hashOf(bytes), bytes: bytes.length, patch }
      return { change, write: (stamp) => replaceUnchanged(path, bytes, stamp) }
    }
    const { append, lead } = planned
    const patch = { kind: 'append' as const, blob: run.storeFile(append), offset, lead: lead || undefined }
    const change = {
      ...common,
      after: digest.update(append).copy().digest('hex'),
      bytes: offset + append.length,
      patch,
    }
    function write(): boolean {
      appendToFile(path, append)
      return true
    }
    return { change, digest, write }
  })
}

/** Stores each small patched file as the run leaves it. */
export function storePatchedFiles(run: LiveRun): void {
  for (const { path, how, after } of run.state.files.values()) {
    const stats = how === 'patched' ? fileStats(path) : undefined
    const bytes = stats && stats.size <= MAX_SHOWN_BYTES ? readFileSync(path) : undefined
    if (bytes && hashOf(bytes) === after) run.storeFile(bytes, after)
  }
}

/**
 * Lets a coding agent edit files itself, unless one is stale. It holds their locks meanwhile, and gives what changed.
 */
export function superviseEdit(
  task: Task,
  address: CallAddress,
  paths: string[],
  edit: () => Promise<void>,
): Promise<FileWrite[]> {
  const { run } = task
  async function work(): Promise<FileWrite[]> {
    const files = paths.map((path) => {
      const found = readFound(path)
      const stale = isStale(task, address, path, found)
      if (stale && !isOwnCommandsChange(task, path, found)) throw refuseStale(task, address, path, found, true)
      return { path, before: found.bytes ? run.storeFile(found.bytes, found.hash) : null }
    })
    await edit()
    return files.flatMap(({ path, before }): FileWrite[] => {
      const { bytes, hash } = readFound(path)
      if (!bytes || hash === before) return []
      noteWritten(run, path)
      const basis = before === null ? undefined : 'rewritten'
      return [{ path, before, after: run.storeFile(bytes, hash, before ?? undefined), bytes: bytes.length, basis }]
    })
  }
  return inTurn(task, paths.toSorted()[0] ?? '', () => withFileLocks(run, paths, work))
}

/** Locks are always taken in the same order, so that two changes to the same files cannot wait for each other. */
export function withFileLocks<T>({ parts }: LiveRun, paths: string[], work: () => Promise<T>): Promise<T> {
  return [...new Set(paths)].sort().reduceRight((inner, path) => () => withLock(parts.files.locks, path, inner), work)()
}
