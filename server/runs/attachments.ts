import { readFile, rm } from 'node:fs/promises'
import { join, parse } from 'node:path'
import { messageOf, Refusal } from '#core/errors/refusal.ts'
import type { Attachment } from '#core/run/setup.ts'
import { recordDirOf } from '../engine/record.ts'
import { type Blobs, MAX_IN_DATABASE } from '../store/blobs.ts'
import type { Journals } from '../store/journal.ts'
import type { Store } from '../store/store.ts'
import { giveWay } from '../system/give-way.ts'
import { hashOf } from '../system/hash.ts'
import { replaceFile } from '../system/replace-file.ts'
import { realFile } from '../workflows/load.ts'

export const MAX_ATTACHMENT_BYTES = 50 * 2 ** 20
export const MAX_ATTACHMENTS = 50
export const TOO_MANY_ATTACHMENTS = `A run takes at most ${MAX_ATTACHMENTS} attachments. Use forEach for more files.`
/** Until a run is stored, this and its id name the owner of its large attachments. */
const STARTING = 'starting-'

export interface ReadAttachment {
  attachment: Attachment
  bytes: Buffer
}

export interface AttachmentParts {
  home: string
  store: Store
  journals: Journals
  blobs: Blobs
}

export function checkAttachments(paths: readonly string[]): void {
  if (paths.length > MAX_ATTACHMENTS) throw new Refusal(TOO_MANY_ATTACHMENTS)
  for (const path of paths) realFile(path, MAX_ATTACHMENT_BYTES)
}

/** Reads the files now, so that the run keeps them as they were. Each gets a name of its own in `folder`. */
export async function readAttachments(paths: readonly string[], folder: string): Promise<ReadAttachment[]> {
  checkAttachments(paths)
  const taken = new Set<string>()
  const all = []
  for (const path of paths) {
    const { base, name: stem, ext } = parse(path)
    let name = base
    for (let copy = 2; taken.has(name.toLowerCase()); copy++) name = `${stem}-${copy}${ext}`
    taken.add(name.toLowerCase())
    const bytes = await readFile(path).catch((error) => {
      throw new Refusal(`${path} cannot be read: ${messageOf(error)}`)
    })
    all.push({ attachment: { name, path: join(folder, name), blob: hashOf(bytes) }, bytes })
  }
  return all
}

/** Writes the run's copies. Each large one is stored in a commit of its own, since its blob waits for the disk. */
export async function placeAttachments(
  { store, blobs }: AttachmentParts,
  runId: string,
  attachments: ReadAttachment[],
): Promise<void> {
  for (const { attachment, bytes } of attachments) {
    await giveWay()
    replaceFile(attachment.path, bytes)
    if (bytes.length > MAX_IN_DATABASE)
      await store.commit(() => blobs.putFile(STARTING + runId, attachment.blob, bytes))
  }
}

/** Call this in the run's first commit, once the run owns its attachments. */
export function handOverAttachments({ blobs }: AttachmentParts, runId: string): void {
  blobs.release(STARTING + runId)
}

/** Removes what `placeAttachments` has left of a run that did not start. */
export async function discardAttachments(parts: AttachmentParts, runId: string): Promise<void> {
  const { home, store, blobs, journals } = parts
  if (journals.lastSeq(runId) === 0) await rm(recordDirOf(home, runId), { recursive: true, force: true })
  const deleteFiles = await store.commit(() => blobs.release(STARTING + runId))
  deleteFiles()
}

/** Removes the attachments of the starts that were cut short when the server last stopped. */
export async function discardStrandedAttachments(parts: AttachmentParts): Promise<void> {
  for (const owner of parts.blobs.ownersStartingWith(STARTING))
    await discardAttachments(parts, owner.slice(STARTING.length))
}
