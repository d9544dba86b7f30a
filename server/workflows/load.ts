import { readFileSync, realpathSync, statSync } from 'node:fs'
import { LRUCache } from 'lru-cache'
import type { Document } from 'yaml'
import { entry } from '#core/collections/maps.ts'
import { withPauses } from '#core/collections/stages.ts'
import { messageOf, Refusal } from '#core/errors/refusal.ts'
import { convert } from '#core/import/convert.ts'
import { quoteArgument } from '#core/text/argument.ts'
import { decodeExactly, withLineFeeds } from '#core/text/decode.ts'
import { describeFaults } from '#core/workflow/fault.ts'
import { type ParsedFile, type ParsedWorkflow, parseWorkflowFile } from '#core/workflow/parse.ts'
import type { Patched } from '#core/workflow/patch/patch.ts'
import { isImportable, isOnShare, isPackage } from '#core/workflow/paths.ts'
import { readDocumentInStages } from '#core/workflow/read-document.ts'
import { MAX_FILE_BYTES, type Workflow } from '#core/workflow/schema.ts'
import { giveWay } from '#server/system/give-way.ts'

/** Lists read every known file in turn, so a cache that is one file too small would never hit. */
const CACHED_BYTES = 16 * 2 ** 20
/** Even the smallest file takes about this much memory once it is parsed. */
const ENTRY_BYTES = 8000

/** Names a workflow. Without `workflowId`, it names the file's active workflow, or else its first. */
export interface WorkflowRef {
  /** An absolute path. */
  file: string
  workflowId?: string
}

export interface LoadedFile extends ParsedFile {
  /** The real path. */
  file: string
  /** As it is on disk, with any BOM. */
  text: string
}

export interface Loader {
  /** Refuses a file that cannot be read. Faults in its text are part of the result. */
  read(file: string): LoadedFile
  /** Parses a file with pauses, so that a `read` just after it does not hold up the server. It never refuses. */
  preload(file: string): Promise<void>
  /** Refuses, with every fault and its line, a workflow that cannot run. */
  load(ref: WorkflowRef): { file: string; workflow: Workflow }
  /** Whether the file at this real path has lately been opened, saved or run. */
  hasRead(file: string): boolean
  /** Takes note of what was just saved at a real path, so that it is not parsed again. */
  wrote(file: string, patched: Patched): void
}

/** Returns the real path of a file that a caller named, or refuses with the reason why it cannot be read. */
export function realFile(path: string, maxBytes: number): string {
  const onShare = (): Refusal => new Refusal(`${path} is on a network share. Copy it to this computer first.`)
  if (isOnShare(path)) throw onShare()
  let file: string
  try {
    file = realpathSync.native(path)
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === 'ENOENT'
    throw new Refusal(missing ? `${path} does not exist.` : `${path} cannot be read: ${messageOf(error)}`, 'not-found')
  }
  // On Windows, a mapped drive letter can lead to a network share.
  if (isOnShare(file)) throw onShare()
  const stats = statSync(file)
  if (!stats.isFile()) throw new Refusal(`${path} is not a file.`)
  if (stats.size > maxBytes) throw new Refusal(`${path} is larger than the limit of ${maxBytes / 2 ** 20} MB.`)
  return file
}

function bytesOf(file: string): Buffer {
  try {
    return readFileSync(file)
  } catch (error) {
    throw new Refusal(`${file} cannot be read: ${messageOf(error)}`)
  }
}

/**
 * Returns the text as it is on disk, with any BOM. If all lines end in a lone CR, which the YAML parser does not
 * recognise, they get line feeds.
 */
export function textOf(file: string, bytes = bytesOf(file)): string {
  const text = decodeExactly(bytes)
  if (text === undefined) throw new Refusal(`${file} cannot be read: it is not UTF-8 text. Save it as UTF-8.`)
  return text.includes('\n') ? text : withLineFeeds(text)
}

export function pickWorkflow({ file, workflows, active, faults }: LoadedFile, id = active): ParsedWorkflow {
  if (faults.length > 0) throw new Refusal(describeFaults(file, faults), 'invalid')
  const found = workflows.find((each) => id === undefined || each.id === id)
  if (found) return found
  const held = workflows.map((each) => `"${each.name}" (${each.id})`).join(', ')
  throw new Refusal(`${file} has no workflow "${id}". It holds ${held}.`, 'not-found')
}

/** The file is read every time, and parsed again only if its bytes have changed. */
export function createLoader(): Loader {
  const cache = new LRUCache<string, { bytes: Buffer; loaded: LoadedFile }>({
    maxSize: CACHED_BYTES,
    sizeCalculation: ({ bytes }) => bytes.length + ENTRY_BYTES,
  })

  const parsing = new Map<string, Promise<void>>()

  function remember(bytes: Buffer, loaded: LoadedFile): LoadedFile {
    cache.set(loaded.file, { bytes, loaded })
    return loaded
  }

  function parse(file: string, text: string, document?: Document): LoadedFile {
    return {
      file,
      text,
      ...parseWorkflowFile(isImportable(file) ? convert(text, file, true).text : text, file, document),
    }
  }

  function read(path: string): LoadedFile {
    const file = realFile(path, isPackage(path) ? Number.POSITIVE_INFINITY : MAX_FILE_BYTES)
    const bytes = isPackage(path) ? undefined : bytesOf(file)
    const cached = cache.get(file)
    if (bytes && cached?.bytes.equals(bytes)) return cached.loaded
    const text = bytes ? textOf(file, bytes) : ''
    if (!bytes || isPackage(path, text)) {
      const remedy = `See what it asks for and unpack it, in the window or with: tutti import ${quoteArgument(file, process.platform)}`
      throw new Refusal(`${file} is a shared package, and cannot run as it is. ${remedy}`, 'package')
    }
    return remember(bytes, parse(file, text))
  }

  async function parseAhead(file: string, bytes: Buffer): Promise<void> {
    const text = textOf(file, bytes)
    if (isImportable(file) || isPackage(file, text)) return
    const document = await withPauses(readDocumentInStages(text.replace(/^\uFEFF/, '')), giveWay)
    await giveWay()
    remember(bytes, parse(file, text, document))
    await giveWay()
  }

  async function preload(path: string): Promise<void> {
    const file = realFile(path, MAX_FILE_BYTES)
    const bytes = bytesOf(file)
    if (isPackage(path) || cache.get(file)?.bytes.equals(bytes)) return
    await entry(parsing, file, () => parseAhead(file, bytes).finally(() => parsing.delete(file)))
  }

  return {
    read,
    // The `read` that follows reports whatever is wrong.
    preload: (path) => preload(path).catch(() => {}),
    hasRead: (file) => cache.has(file),
    wrote: (file, { text, document }) => void remember(Buffer.from(text), parse(file, text, document)),
    load(ref) {
      const loaded = read(ref.file)
      const { workflow, faults } = pickWorkflow(loaded, ref.workflowId)
      if (!workflow || faults.length > 0) throw new Refusal(describeFaults(loaded.file, faults), 'invalid')
      return { file: loaded.file, workflow }
    },
  }
}
