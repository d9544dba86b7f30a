import { isUtf8 } from 'node:buffer'
import { LRUCache } from 'lru-cache'
import { Refusal } from '#core/errors/refusal.ts'
import { type Part, textPart } from '#core/run/message.ts'
import { decodeFile } from '#core/text/decode.ts'
import type { Clock } from '../../system/clock.ts'
import { hashOf } from '../../system/hash.ts'
import { PAGE_CHARACTERS, pageOf } from '../pages.ts'
import type { Indexes } from '../search/indexes.ts'
import { type FileRows, IMPORT_KEPT_MS, type Query, type QueryResult, type TableFile } from '../tables/job.ts'
import { numberedLines } from './excerpt.ts'
import { documentFormatOf, formatOf } from './format.ts'
import { createParserHosts, type ParserHosts } from './hosts.ts'
import { MAX_CHARACTERS, type Parsed, type Picture, type ScaledImage, type Scan } from './job.ts'
import { hasText, SCAN_MARK } from './marks.ts'
import { inPieces } from './text-pieces.ts'

export const MAX_DOCUMENT_BYTES = 50 * 2 ** 20
/** A long text is cached for this long after a page of it was read, so that the next page needs no parsing. */
const CACHED_MS = 120_000
/** Starting a process takes longer than reading most files, so an idle one waits this long for the next file. */
const IDLE_MS = 5000
/** From this size on, plain UTF-8 is decoded only around the page that is asked for. */
const LARGE_TEXT_BYTES = 2 ** 20

export interface Document {
  parts: Part[]
  /** How many calls it takes to read it all. These are not a PDF's own pages. */
  pages: number
  kind: 'text' | 'document' | 'image'
}

export interface ReadOptions {
  page?: number | 'all'
  /** A range such as `120-180`, which is given in place of a page. */
  lines?: string
  /** Takes secrets out of the whole text, before it is cut. */
  redact?(text: string): string
  /** Stores an image, and gives its hash. Without it, a scan is only marked. */
  storeBlob?(bytes: Buffer): string
  /** Gives a scan as what OCR reads in it, and not as an image. */
  asText?: boolean
  signal?: AbortSignal
}

export interface Documents {
  /** A file as a model can read it. Its first bytes say what it is, since names are often wrong. */
  read(bytes: Buffer, name: string, options?: ReadOptions): Promise<Document>
  /** A file's whole text, with no images. `splitPages` finds its pages. */
  readText(bytes: Buffer, name: string, signal?: AbortSignal): Promise<string>
  /** A table's rows as objects, typed by column. */
  readRows(file: TableFile, sheet?: string, signal?: AbortSignal): Promise<FileRows>
  queryTables(query: Query, signal?: AbortSignal): Promise<QueryResult>
  /** Ranks the passages of a working folder's files. */
  search: Indexes['search']
  /** Does any other job of `host.ts`. */
  inHost: ParserHosts['run']
  close(): void
}

export function createDocuments(root: string, clock: Clock): Documents {
  const hosts = createParserHosts(root, clock, IDLE_MS)
  const queryHosts = createParserHosts(root, clock, IMPORT_KEPT_MS)
  const longTexts = new LRUCache<string, Parsed>({
    maxSize: MAX_CHARACTERS,
    sizeCalculation: ({ text }) => text.length,
    ttl: CACHED_MS,
    ttlAutopurge: true,
  })

  async function parse(bytes: Buffer, name: string, signal?: AbortSignal): Promise<Parsed> {
    checkSize(bytes.length, name)
    if (documentFormatOf(bytes, name)) {
      const hash = hashOf(bytes)
      const parsed = longTexts.get(hash) ?? (await hosts.run<Parsed>({ bytes, name }, signal))
      if (parsed.text.length > PAGE_CHARACTERS || parsed.scans.length > 0) longTexts.set(hash, parsed)
      return parsed
    }
    if (formatOf(bytes, name) === 'image') throw new Refusal(`${name} is an image.`)
    const text = await decodeFile(bytes)
    if (text === undefined) throw new Refusal(`${name} is a binary file. Tutti reads text, documents, mail and images.`)
    return { text, scans: [] }
  }

  let indexes: Indexes | undefined
  const documents: Documents = {
    readText: async (bytes, name, signal) => (await parse(bytes, name, signal)).text,
    async read(bytes, name, { page, lines, redact = (text: string): string => text, storeBlob, asText, signal } = {}) {
      if (formatOf(bytes, name) === 'image') {
        checkSize(bytes.length, name)
        const { readImage, sideToFit } = await import('./image.ts')
        const side = sideToFit(bytes, name)
        const scaled = side && (await hosts.run<ScaledImage>({ kind: 'scale', name, bytes, side }, signal))
        const parts = readImage(scaled ? Buffer.from(scaled.bytes) : bytes, name, storeBlob ?? (() => ''))
        if (scaled) parts.unshift(textPart('[The file is too large for a model, so this is a smaller copy.]\n'))
        return { parts, pages: 1, kind: 'image' }
      }
      const kind = documentFormatOf(bytes, name) ? 'document' : 'text'
      if (kind === 'text' && page !== 'all' && lines === undefined && isLargeUtf8(bytes)) {
        const read = (start: number, length: number): Buffer => bytes.subarray(start, start + length)
        const { text, pages } = await inPieces({ size: bytes.length, read }, redact).page(page)
        return { parts: [textPart(noteOnDamage(text) + text)], pages, kind }
      }
      const parsed = await parse(bytes, name, signal)
      const whole = redact(parsed.text)
      if (lines !== undefined) return { parts: [textPart(await numberedLines([whole], lines))], pages: 1, kind }
      const mark = parsed.scans.length > 0 ? SCAN_MARK : undefined
      let { text, pages, start } = page === 'all' ? { text: whole, pages: 1, start: 0 } : pageOf(whole, page, mark)
      if (mark && text.includes(mark)) {
        const marksIn = (part: string): number => part.split(mark).length - 1
        const scans = parsed.scans.slice(marksIn(whole.slice(0, start))).slice(0, marksIn(text))
        const draw = (some: Scan[]): Promise<(Picture | undefined)[]> =>
          hosts.run({ bytes, name, places: some.map(({ place }) => place) }, signal)
        const { withImages, withOcr } = await import('./scans.ts')
        if (storeBlob && !asText)
          return { parts: await withImages({ name, text, scans, draw }, storeBlob), pages, kind }
        if (asText) text = redact(await withOcr({ name, text, scans, draw }, signal))
        if (text.includes(mark) && !hasText(whole)) {
          throw new Refusal(`${name} has no text: it looks like a scan. Have a model read it, or run OCR on it.`)
        }
      }
      return { parts: [textPart((kind === 'text' ? noteOnDamage(whole) : '') + text)], pages, kind }
    },
    readRows: ({ absolute, relative }, sheet, signal) =>
      hosts.run({ kind: 'rows', name: relative, file: { absolute, relative }, sheet }, signal),
    queryTables(query, signal) {
      const name = query.tables.map(({ relative }) => relative).join(' with ')
      return queryHosts.run({ kind: 'query', name, ...query }, signal)
    },
    async search(request) {
      const { createIndexes } = await import('../search/indexes.ts')
      indexes ??= createIndexes(documents, clock)
      return indexes.search(request)
    },
    inHost: hosts.run,
    close() {
      indexes?.close()
      queryHosts.close()
      hosts.close()
      longTexts.clear()
    },
  }
  return documents
}

function isLargeUtf8(bytes: Buffer): boolean {
  return bytes.length > LARGE_TEXT_BYTES && bytes.length <= MAX_DOCUMENT_BYTES && isUtf8(bytes) && !bytes.includes(0)
}

function noteOnDamage(text: string): string {
  return text.includes('\ufffd') ? '[Each \ufffd stands for bytes that are not UTF-8. Do not guess them.]\n' : ''
}

export function checkSize(size: number, name: string): void {
  if (size <= MAX_DOCUMENT_BYTES) return
  throw new Refusal(`${name} is larger than ${MAX_DOCUMENT_BYTES / 2 ** 20} MB, the most that Tutti reads. Split it.`)
}
