import { hash } from 'node:crypto'
import {
  closeSync,
  constants,
  copyFileSync,
  fchmodSync,
  fstatSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { basename, dirname, join } from 'node:path'

const REASONS: Record<string, string> = {
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'the disk takes no file of that size',
  EROFS: 'the disk is read-only',
  EACCES: 'its folder is read-only',
  EPERM: 'it is locked, or open in another program',
  EBUSY: 'it is open in another program',
}
const RENAME_WAITS_MS = [10, 30, 100, 300]

/** `copyOf` names a file to take the bytes from, which need not fit in memory. */
type Content = Uint8Array | string | { copyOf: string }

export interface ReplaceOptions {
  /** The file's permissions. By default it keeps those that it had. */
  mode?: number
  /** Gets the descriptor of the new file, to sync it or to cancel the replacement by throwing. */
  beforeRename?(file: number): void
}

/**
 * The one atomic writer: readers see the old bytes or the new, never a part. It makes missing folders, and syncs
 * nothing unless `beforeRename` does.
 *
 * write-file-atomic would leave a randomly named file in the user's folder after each crash, and does not try a refused
 * rename again on Windows. Here each target has one temporary name, so repeating a write clears what a crash left.
 */
export function replaceFile(absolute: string, bytes: Content, options: ReplaceOptions = {}): void {
  try {
    replace(absolute, bytes, options)
  } catch (error) {
    throw explainWriteError(absolute, error)
  }
}

/** The system's own message may name a temporary file, which means nothing to the reader. */
export function explainWriteError(absolute: string, error: unknown): unknown {
  const { code = '' } = error as NodeJS.ErrnoException
  if (REASONS[code]) (error as Error).message = `${absolute} could not be written: ${REASONS[code]} (${code}).`
  return error
}

function replace(absolute: string, bytes: Content, { mode, beforeRename }: ReplaceOptions): void {
  const folder = dirname(absolute)
  // The name is hashed because the target's own name may already be as long as a name can be.
  const temporary = join(folder, `.tutti-${hash('sha1', basename(absolute)).slice(0, 16)}.tmp`)
  const before = statSync(absolute, { throwIfNoEntry: false })
  if (before && !before.isFile()) throw new Error(`${absolute} is not a file, so it cannot be replaced by one.`)

  const file = create(temporary, mode)
  try {
    try {
      const kept = mode === undefined ? before?.mode : undefined
      if (kept !== undefined) setMode(file, kept)
      if (typeof bytes === 'string' || bytes instanceof Uint8Array) writeFileSync(file, bytes)
      else {
        const wanted = fstatSync(file).mode
        copyFileSync(bytes.copyOf, temporary, constants.COPYFILE_FICLONE)
        setMode(file, wanted)
      }
      beforeRename?.(file)
    } finally {
      closeSync(file)
    }
    renameFile(temporary, absolute)
  } catch (error) {
    rmSync(temporary, { force: true })
    throw error
  }
}

/** A disk that has no modes, such as FAT or some network shares, shows the same for all and refuses to set one. */
function setMode(file: number, mode: number): void {
  if (fstatSync(file).mode !== mode) fchmodSync(file, mode)
}

/** Windows refuses a rename while any program has either file open, as virus scanners and indexers do for a moment. */
export function renameFile(from: string, to: string): void {
  for (const ms of process.platform === 'win32' ? RENAME_WAITS_MS : []) {
    try {
      renameSync(from, to)
      return
    } catch {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms)
    }
  }
  renameSync(from, to)
}

/** Always makes a new file. The name is predictable, so a link that was left there must not be followed. */
function create(path: string, mode: number | undefined): number {
  try {
    return openSync(path, 'wx', mode)
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException
    if (code === 'ENOENT') mkdirSync(dirname(path), { recursive: true })
    else if (code === 'EEXIST') rmSync(path)
    else throw error
    return openSync(path, 'wx', mode)
  }
}
