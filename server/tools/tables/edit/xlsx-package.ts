// Spreadsheet libraries rebuild a workbook from the parts that they understand, and drop the rest. Here every part that
// a change does not touch is copied as it is packed.

import { posix } from 'node:path'
import { promisify } from 'node:util'
import { constants, crc32, deflateRawSync, inflateRaw, inflateRawSync } from 'node:zlib'
import { strToU8, Zip, type ZipInputFile, zipSync } from 'fflate'
import { MAX_UNPACKED_BYTES, type PackedPart } from '../../documents/archive.ts'

const DEFLATED = 8
const LONG_PART_BYTES = 2 ** 18
const LAST_BLOCK = deflateRawSync('')
/** The same rows always give the same bytes, which a replay relies on. */
const FIXED_TIME = new Date(2000, 0, 1)
const SCHEMAS = 'http://schemas.openxmlformats.org'
export const SHEET_NAMESPACE = `${SCHEMAS}/spreadsheetml/2006/main`
export const RELATION_NAMESPACE = `${SCHEMAS}/officeDocument/2006/relationships`
const DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
const CONTENT_TYPES = '[Content_Types].xml'
const SPREADSHEET = 'application/vnd.openxmlformats-officedocument.spreadsheetml'

export function escapeXml(text: string): string {
  return text.replace(/[&<>"\r]/g, (sign) => `&#${sign.charCodeAt(0)};`)
}

/** The prefix that a part's tags have, such as `x:`. Most have none. */
export function prefixIn(xml: string): string {
  return /<(\w+:)?\w/.exec(xml)?.[1] ?? ''
}

/** Gives XML that was written with no prefixes the prefix of the part that it goes into. */
export function withPrefix(prefix: string, xml: string): string {
  return prefix ? xml.replace(/<\/?/g, `$&${prefix}`) : xml
}

/** Adds a child at the end of the first element of this name. */
export function withChild(xml: string, parent: string, child: string): string {
  const tag = prefixIn(xml) + parent
  return xml
    .replace(new RegExp(`<${tag}\\b([^>]*)/>`), `<${tag}$1></${tag}>`)
    .replace(`</${tag}>`, (end) => withPrefix(prefixIn(xml), child) + end)
}

export function emptyWorkbook(): Buffer {
  const relations = (inner: string): string =>
    `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${inner}</Relationships>`
  const parts = {
    [CONTENT_TYPES]: `<Types xmlns="${SCHEMAS}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/><Override PartName="/xl/workbook.xml" ContentType="${SPREADSHEET}.sheet.main+xml"/></Types>`,
    '_rels/.rels': relations(
      `<Relationship Id="rId1" Type="${RELATION_NAMESPACE}/officeDocument" Target="xl/workbook.xml"/>`,
    ),
    'xl/workbook.xml': `<workbook xmlns="${SHEET_NAMESPACE}"><sheets></sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': relations(''),
  }
  const files = Object.entries(parts).map(([part, xml]) => [part, strToU8(DECLARATION + xml)])
  return Buffer.from(zipSync(Object.fromEntries(files), { mtime: FIXED_TIME }))
}

/** A stretch of a part that is packed by itself, so that it need not be packed again while it stays the same. */
export interface Segment {
  plain: Buffer
  packed: Buffer
  /** The part's checksum before and after this segment. */
  crcs?: [number, number]
}

export function segmentOf(xml: string): Segment {
  const plain = Buffer.from(xml)
  return { plain, packed: Buffer.from(deflateRawSync(plain, { finishFlush: constants.Z_SYNC_FLUSH })) }
}

/** The parts of a workbook, open for changes. */
export class Package {
  private readonly parts: Map<string, PackedPart>

  constructor(parts: PackedPart[]) {
    this.parts = new Map(parts.map((part) => [part.filename.toLowerCase(), part]))
  }

  sizeOf(name: string): number {
    return this.parts.get(name.toLowerCase())?.size ?? 0
  }

  text(name: string): string {
    const part = this.parts.get(name.toLowerCase())
    const packed = Buffer.concat(part?.pieces ?? [])
    const isDeflated = part?.compression === DEFLATED
    return (isDeflated ? inflateRawSync(packed, { maxOutputLength: MAX_UNPACKED_BYTES }) : packed).toString()
  }

  /** As `text`, for a part that may be long. It is unpacked on another thread. */
  async longText(name: string): Promise<string> {
    const part = this.parts.get(name.toLowerCase())
    if (part?.compression !== DEFLATED || part.size < LONG_PART_BYTES) return this.text(name)
    // With room for the whole part in one chunk, no chunks need to be joined.
    const options = { maxOutputLength: MAX_UNPACKED_BYTES, chunkSize: Math.min(part.size + 1, MAX_UNPACKED_BYTES) }
    return (await promisify(inflateRaw)(Buffer.concat(part.pieces), options)).toString()
  }

  set(name: string, segments: Segment[]): void {
    let [crc, size] = [0, 0]
    for (const segment of segments) {
      if (segment.crcs?.[0] !== crc) segment.crcs = [crc, crc32(segment.plain, crc)]
      crc = segment.crcs[1]
      size += segment.plain.length
    }
    const filename = this.parts.get(name.toLowerCase())?.filename ?? name
    const pieces = [...segments.map(({ packed }) => packed), LAST_BLOCK]
    this.parts.set(name.toLowerCase(), { filename, compression: DEFLATED, crc, size, pieces })
  }

  edit(name: string, change: (xml: string) => string): void {
    const before = this.text(name)
    const after = change(before)
    if (after !== before) this.set(name, [segmentOf(after)])
  }

  /** Adds a part that belongs to `owner`, and gives its name and the id by which the owner knows it. */
  add(owner: string, type: 'worksheet' | 'styles', xml: string): { part: string; id: string } {
    const stem = posix.join(posix.dirname(owner), type === 'styles' ? 'styles' : 'worksheets/sheet')
    let n = type === 'styles' ? 0 : 1
    while (this.parts.has(`${stem}${n || ''}.xml`.toLowerCase())) n++
    const part = `${stem}${n || ''}.xml`
    const relations = this.text(relationsOf(owner))
    while (relations.includes(`rId${n}"`) || n === 0) n++
    const target = posix.relative(posix.dirname(owner), part)
    const relation = `<Relationship Id="rId${n}" Type="${RELATION_NAMESPACE}/${type}" Target="${target}"/>`
    this.set(part, [segmentOf(DECLARATION + xml)])
    this.edit(relationsOf(owner), (list) => withChild(list, 'Relationships', relation))
    const override = `<Override PartName="/${part}" ContentType="${SPREADSHEET}.${type}+xml"/>`
    this.edit(CONTENT_TYPES, (types) => withChild(types, 'Types', override))
    return { part, id: `rId${n}` }
  }

  delete(owner: string, part: string): void {
    const without = (xml: string): string =>
      xml.replace(/<(?:\w+:)?(?:Relationship|Override)\b[^>]*\/>/g, (tag) => {
        const target = /(?:Target|PartName)="([^"]*)"/.exec(tag)?.[1] ?? ''
        return posix.resolve('/', posix.dirname(owner), target) === `/${part}` ? '' : tag
      })
    this.parts.delete(part.toLowerCase())
    this.edit(relationsOf(owner), without)
    this.edit(CONTENT_TYPES, without)
  }

  pack(): Buffer {
    const chunks: Uint8Array[] = []
    const zip = new Zip((error, chunk) => {
      if (error) throw error
      chunks.push(chunk)
    })
    for (const { pieces, ...part } of this.parts.values()) {
      const file: ZipInputFile = { ...part, mtime: FIXED_TIME }
      zip.add(file)
      file.ondata?.(null, Buffer.concat(pieces), true)
    }
    zip.end()
    return Buffer.concat(chunks)
  }
}

function relationsOf(part: string): string {
  return posix.join(posix.dirname(part), '_rels', `${posix.basename(part)}.rels`)
}
