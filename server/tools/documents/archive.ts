import { posix } from 'node:path'
import { StringDecoder } from 'node:string_decoder'
import { crc32, inflateRawSync } from 'node:zlib'
import { SaxesParser } from 'saxes'
import { type Entry, fromBufferPromise } from 'yauzl'
import { Refusal } from '#core/errors/refusal.ts'

const MAX_ENTRIES = 20_000
export const MAX_UNPACKED_BYTES = 100 * 2 ** 20
/** A stream takes longer than the unpacking itself, so a part up to this size is unpacked at once. */
const SMALL_PART_BYTES = 2 ** 21
const DEFLATED = 8

/** Tags come without their namespace prefix. `close` gets the text since the last tag. */
export interface Visitor {
  open?(tag: string, attribute: (name: string) => string | undefined): void
  close?(tag: string, text: string): void
  /** Gets all text, also where it stands between tags. */
  text?(text: string): void
}

export type TagVisitor = Required<Omit<Visitor, 'text'>>

export interface Relation {
  id: string
  /** The last word of its type, such as `slide`. */
  type: string
  /** A part's name, or an outside address. */
  target: string
}

export interface PackedPart {
  filename: string
  /** 0 for stored, and 8 for deflated. */
  compression: number
  crc: number
  /** The size when it is unpacked. */
  size: number
  pieces: Buffer[]
}

/** The zip of XML parts that a Word, PowerPoint or Excel file is. Large parts are streamed. */
export interface Archive {
  has(part: string): boolean
  visit(part: string, visitor: Visitor): Promise<void>
  bytesOf(part: string): Promise<Buffer>
  xmlOf(part: string): Promise<string>
  /** Every part as it is packed, so that it can be copied into another archive. */
  packedParts(): Promise<PackedPart[]>
  /** What a part points to. The archive's own relations belong to the part ''. */
  relations(part: string): Promise<Relation[]>
}

export async function openArchive(bytes: Buffer, name: string): Promise<Archive> {
  // The library fails a stream that outgrows its declared size, so the declared sizes can be trusted.
  const zip = await fromBufferPromise(bytes, { validateEntrySizes: true })
  if (zip.entryCount > MAX_ENTRIES) throw new Refusal(`${name} holds more than 20,000 parts, the most Tutti reads.`)
  const entries = new Map<string, Entry>()
  for await (const entry of zip.eachEntry()) entries.set(entry.fileName.toLowerCase(), entry)
  let unpacked = 0

  const has = (part: string): boolean => entries.has(part.toLowerCase())

  function take(part: string): Entry {
    const entry = entries.get(part.toLowerCase())
    if (!entry) throw new Error(`its part ${part} is missing.`)
    unpacked += entry.uncompressedSize
    if (unpacked > MAX_UNPACKED_BYTES) throw new Refusal(`${name} unpacks to more than 100 MB of text. Split it.`)
    return entry
  }

  async function bytesOf(part: string): Promise<Buffer> {
    return Buffer.concat(await (await zip.openReadStreamPromise(take(part))).toArray())
  }

  async function piecesOf(entry: Entry): Promise<Iterable<Buffer> | AsyncIterable<Buffer>> {
    const { compressionMethod, compressedSize, uncompressedSize } = entry
    if (compressionMethod !== DEFLATED || entry.isEncrypted() || uncompressedSize > SMALL_PART_BYTES) {
      return zip.openReadStreamPromise(entry)
    }
    const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true })
    const packed = bytes.subarray(fileDataStart, fileDataStart + compressedSize)
    return [inflateRawSync(packed, { maxOutputLength: uncompressedSize || 1, chunkSize: uncompressedSize + 64 })]
  }

  async function unpack(part: string, write: (xml: string) => unknown): Promise<void> {
    const entry = take(part)
    const decoder = new StringDecoder()
    let checksum = 0
    for await (const chunk of await piecesOf(entry)) {
      checksum = crc32(chunk, checksum)
      write(decoder.write(chunk))
    }
    if (checksum !== entry.crc32) throw new Error(`its part ${part} fails its checksum.`)
  }

  async function visit(part: string, visitor: Visitor): Promise<void> {
    const parser = parserFor(visitor)
    await unpack(part, (xml) => parser.write(xml))
    parser.close()
  }

  async function xmlOf(part: string): Promise<string> {
    const pieces: string[] = []
    await unpack(part, (xml) => pieces.push(xml))
    return pieces.join('')
  }

  async function relations(part: string): Promise<Relation[]> {
    const folder = posix.dirname(part)
    const list = posix.join(folder, '_rels', `${posix.basename(part)}.rels`)
    const found: Relation[] = []
    if (!has(list)) return found
    await visit(list, {
      open(tag, attribute) {
        if (tag !== 'Relationship') return
        const path = attribute('Target') ?? ''
        const target = attribute('TargetMode') === 'External' ? path : posix.resolve('/', folder, path).slice(1)
        found.push({ id: attribute('Id') ?? '', type: posix.basename(attribute('Type') ?? ''), target })
      },
    })
    return found
  }

  async function packedParts(): Promise<PackedPart[]> {
    const parts: PackedPart[] = []
    for (const entry of entries.values()) {
      const pieces = await (await zip.openReadStreamPromise(entry, { decodeFileData: false })).toArray()
      const { fileName: filename, compressionMethod: compression, crc32: crc, uncompressedSize: size } = entry
      parts.push({ filename, compression, crc, size, pieces })
    }
    return parts
  }

  return { has, visit, bytesOf, xmlOf, relations, packedParts }
}

/** The part that all the others belong to, such as `xl/workbook.xml`. */
export async function mainPartOf(archive: Archive): Promise<string> {
  return (await archive.relations('')).find(({ type }) => type === 'officeDocument')?.target ?? ''
}

export function visitXml(xml: string, visitor: Visitor): void {
  parserFor(visitor).write(xml).close()
}

function parserFor({ open, close, text: onText }: Visitor): SaxesParser {
  const parser = new SaxesParser()
  const local = (name: string): string => name.slice(name.indexOf(':') + 1)
  let text = ''
  parser.on('opentag', ({ name, attributes }) => {
    text = ''
    open?.(local(name), (key) => {
      if (key[0] !== ':') return attributes[key]
      // `:id` asks for `id` under any prefix, which is another attribute than a bare `id`.
      for (const one in attributes) if (one.endsWith(key)) return attributes[one]
      return undefined
    })
  })
  for (const event of ['text', 'cdata'] as const) {
    parser.on(event, (more) => {
      text += more
      onText?.(more)
    })
  }
  parser.on('closetag', ({ name }) => close?.(local(name), text))
  return parser
}
