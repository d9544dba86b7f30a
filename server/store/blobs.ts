import { constants, existsSync, fsyncSync, readFileSync, rmSync } from 'node:fs'
import { chmod, copyFile, mkdir, open, rename, rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { must } from '#core/collections/maps.ts'
import { newId } from '../system/hash.ts'
import { replaceFile } from '../system/replace-file.ts'
import { applyDelta, deltaOf, headOf } from './blob-delta.ts'
import { sqlOf } from './connection.ts'
import { redactedOf, type SecretBlobCodec } from './secret-blob-codec.ts'
import type { Store } from './store.ts'

/** SQLite reads and writes blobs up to about this size faster than the file system does. */
export const MAX_IN_DATABASE = 128 * 1024

/**
 * Blobs are stored once, by hash, for as long as an owner uses them. The methods that write run inside `Store.commit`.
 */
export interface Blobs {
  /** Returns the bytes, with any secrets in a user's file redacted. */
  get(hash: string): Buffer | undefined
  /** Returns the original bytes, secrets included, so that a file can be restored. */
  exact(hash: string): Promise<Buffer | undefined>
  has(hash: string): boolean
  put(owner: string, hash: string, bytes: Buffer): void
  /**
   * Stores a user's file, and encrypts it if it holds a secret. If `base` is an earlier version that the same owner has
   * stored, a large file may be stored as a delta from that.
   */
  putFile(owner: string, hash: string, bytes: Buffer, base?: string): void
  /**
   * Copies a file that is too large to read into memory, unless its bytes are stored already. Call the function that it
   * gives inside a commit. Such a copy is not searched for secrets, so `get` and `exact` never give it.
   */
  copyLarge(hash: string, path: string): Promise<(owner: string) => void>
  /** Gives a function that replaces a file with a blob's original bytes, whatever their size. */
  restorer(hash: string): Promise<(path: string) => void>
  /** Adds an owner to a blob that is already stored. */
  share(owner: string, hash: string): void
  ownersStartingWith(prefix: string): string[]
  /** Removes an owner. Call the returned function after the commit, to delete the files that no owner uses any more. */
  release(owner: string): () => void
}

/** Where the file system can share blocks between files, the copy takes no time or space. */
async function copyDurably(from: string, to: string): Promise<void> {
  const temporary = `${to}.${newId('part')}`
  await mkdir(dirname(to), { recursive: true })
  try {
    await copyFile(from, temporary, constants.COPYFILE_FICLONE)
    await chmod(temporary, 0o600)
    const file = await open(temporary, 'r+')
    await file.sync().finally(() => file.close())
    await rename(temporary, to)
  } finally {
    await rm(temporary, { force: true })
  }
}

export function openBlobs(store: Store, folder: string, codec?: SecretBlobCodec): Blobs {
  const sql = sqlOf(store)
  const select = sql.prepare<[string], Buffer | null>('SELECT bytes FROM Blob WHERE hash = ?').pluck()
  const exists = sql.prepare('SELECT 1 FROM Blob WHERE hash = ?')
  const insert = sql.prepare('INSERT OR IGNORE INTO Blob VALUES (?, ?)')
  const use = sql.prepare('INSERT OR IGNORE INTO BlobUse VALUES (?, ?)')
  const owned = sql.prepare<[string], string>('SELECT hash FROM BlobUse WHERE owner = ?').pluck()
  const ownersBetween = sql
    .prepare<[string, string], string>('SELECT DISTINCT owner FROM BlobUse WHERE owner BETWEEN ? AND ?')
    .pluck()
  const uses = sql.prepare('SELECT 1 FROM BlobUse WHERE owner = ? AND hash = ?')
  const disown = sql.prepare('DELETE FROM BlobUse WHERE owner = ?')
  const drop = sql.prepare(
    'DELETE FROM Blob WHERE hash = @hash AND NOT EXISTS (SELECT 1 FROM BlobUse WHERE hash = @hash)',
  )
  const fileOf = (hash: string): string => join(folder, hash.slice(0, 2), hash)
  const copyOf = (hash: string): string => `${fileOf(hash)}.copy`
  const deltaFileOf = (hash: string): string => `${fileOf(hash)}.delta`
  const isDelta = (hash: string): boolean => !existsSync(fileOf(hash)) && existsSync(deltaFileOf(hash))
  const writeDurably = (path: string, bytes: Buffer): void => replaceFile(path, bytes, { beforeRename: fsyncSync })

  function read(hash: string): Buffer | undefined {
    const bytes = select.get(hash)
    if (bytes !== null) return bytes
    if (existsSync(copyOf(hash)) && !existsSync(fileOf(hash))) return undefined
    if (!isDelta(hash)) return readFileSync(fileOf(hash))
    const delta = readFileSync(deltaFileOf(hash))
    return applyDelta(delta, must(read(headOf(delta).base), `the version before ${hash}`))
  }

  /** Gives false if the bytes must be stored whole. */
  function putDelta(owner: string, hash: string, bytes: Buffer, base: string): boolean {
    const old = bytes.length > MAX_IN_DATABASE && uses.get(owner, base) ? read(base) : undefined
    if (!old) return false
    const delta = deltaOf(bytes, old, base, isDelta(base) ? headOf(readFileSync(deltaFileOf(base))).depth + 1 : 1)
    if (!delta) return false
    writeDurably(deltaFileOf(hash), delta)
    insert.run(hash, null)
    use.run(owner, hash)
    return true
  }

  /** A delta has one owner, who owns its base too. For a second owner it is made whole, so that the first can go. */
  function share(owner: string, hash: string): void {
    if (use.run(owner, hash).changes === 0 || select.get(hash) !== null || !isDelta(hash)) return
    const whole = read(hash)
    if (whole) writeDurably(fileOf(hash), whole)
  }

  const blobs: Blobs = {
    get(hash) {
      const stored = read(hash)
      return stored && redactedOf(hash, stored)
    },
    async exact(hash) {
      const stored = read(hash)
      return stored && codec ? codec.decode(hash, stored) : stored
    },
    putFile(owner, hash, bytes, base) {
      // An edit starts from bytes that are already stored, and scanning them for secrets again would be slow.
      if (blobs.has(hash)) return share(owner, hash)
      const stored = codec?.encode(hash, bytes) ?? bytes
      if (base === undefined || !putDelta(owner, hash, stored, base)) blobs.put(owner, hash, stored)
    },
    has: (hash) => exists.get(hash) !== undefined,
    put(owner, hash, bytes) {
      const large = bytes.length > MAX_IN_DATABASE
      if (large && !existsSync(fileOf(hash))) writeDurably(fileOf(hash), bytes)
      insert.run(hash, large ? null : bytes)
      use.run(owner, hash)
    },
    async copyLarge(hash, path) {
      if (!blobs.has(hash)) await copyDurably(path, copyOf(hash))
      return (owner) => {
        insert.run(hash, null)
        share(owner, hash)
      }
    },
    async restorer(hash) {
      const content = existsSync(copyOf(hash)) ? { copyOf: copyOf(hash) } : await blobs.exact(hash)
      return (path) => replaceFile(path, must(content, `the stored bytes of ${path}`))
    },
    share,
    ownersStartingWith: (prefix) => ownersBetween.all(prefix, `${prefix}\uffff`),
    release(owner) {
      const hashes = owned.all(owner)
      disown.run(owner)
      const dropped = hashes.filter((hash) => drop.run({ hash }).changes > 0)
      return () => {
        for (const hash of dropped.filter((each) => select.get(each) === undefined)) {
          for (const file of [fileOf(hash), copyOf(hash), deltaFileOf(hash)]) rmSync(file, { force: true })
        }
      }
    },
  }
  return blobs
}
