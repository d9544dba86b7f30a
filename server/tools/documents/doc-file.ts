// The text of a Word 97 to 2003 file, and how it looks. The structures are described in Microsoft's [MS-DOC].
import { burn } from '@kenjiuno/msgreader/lib/Burner.js'
import { Reader, TypeEnum } from '@kenjiuno/msgreader/lib/Reader.js'
import { Refusal } from '#core/errors/refusal.ts'
import { decodeBytes } from '#core/text/decode.ts'
import { type RunLook, scriptAt } from './run-look.ts'

/** These are places in the file's header. The last three give a structure's place and its length. */
const AT = { flags: 0x0a, lengths: 0x4c, styles: 0xa2, pages: 0xfa, pieces: 0x1a2 }
const WORD_95 = 0xa5dc
const ENCRYPTED = 0x100
const USES_SECOND_TABLE = 0x200
const NARROW = 0x40000000
const PAGE_BYTES = 512
const CHARACTER_STYLE = 2
const PROPERTY = {
  deleted: 0x0800,
  struck: 0x0837,
  hidden: 0x083c,
  script: 0x2a48,
  struckTwice: 0x2a53,
  position: 0x4845,
  style: 0x4a30,
}
/** The size of a property's value, by the top three bits of its code. Zero means that the next byte gives it. */
const VALUE_BYTES = [1, 1, 2, 4, 2, 2, 0, 3]
/** The parts of the text, in their order. */
const STORIES = ['body', 'footnotes', 'headers', 'macros', 'comments', 'endnotes', 'boxes', 'headerBoxes'] as const

export type Story = (typeof STORIES)[number]

/** A stretch of the text, and where its bytes are. */
interface Piece {
  start: number
  end: number
  at: number
  width: number
  properties: number
}

export interface DocFile {
  /** All the stories, one after another. */
  text: string
  /** The look of each character that has one. */
  looks: (RunLook | undefined)[]
  rangeOf(story: Story): [start: number, end: number]
  /** Gives the file with another text of the same length. A character that differs loses its look. */
  withText(text: string): Buffer
}

function lookOf(properties: Buffer, styles: RunLook[]): RunLook {
  const look: RunLook = {}
  let isDeleted = false
  for (let at = 0; at + 2 < properties.length; ) {
    const [code, value] = [properties.readUInt16LE(at), properties.readUInt8(at + 2)]
    const word = at + 4 <= properties.length ? properties.readInt16LE(at + 2) : 0
    if (code === PROPERTY.style) Object.assign(look, styles[word])
    else if (code === PROPERTY.deleted) isDeleted = (value & 1) === 1
    else if (code === PROPERTY.struck) look.isStruck = (value & 1) === 1
    else if (code === PROPERTY.struckTwice) look.isStruck ||= (value & 1) === 1
    else if (code === PROPERTY.hidden) look.isHidden = (value & 1) === 1
    else if (code === PROPERTY.script) look.script = ([undefined, '^', '_'] as const)[value]
    else if (code === PROPERTY.position) look.script = scriptAt(word) ?? look.script
    at += 2 + (VALUE_BYTES[code >> 13] || 1 + value)
  }
  return isDeleted ? { ...look, isStruck: true } : look
}

/** Gives the look of each character style, by its number. */
function stylesIn(sheet: Buffer): RunLook[] {
  const own: { base: number; look: RunLook }[] = []
  for (let at = sheet.length && 2 + sheet.readUInt16LE(0), index = 0; at + 2 <= sheet.length; index++) {
    const style = sheet.subarray(at + 2, at + 2 + sheet.readUInt16LE(at))
    at += 2 + style.length + (style.length % 2)
    if (style.length < 4 || (style.readUInt16LE(2) & 15) !== CHARACTER_STYLE) continue
    const nameAt = sheet.readUInt16LE(4)
    const from = nameAt + 2 * style.readUInt16LE(nameAt) + 6
    own[index] = { base: style.readUInt16LE(2) >> 4, look: lookOf(style.subarray(from), []) }
  }
  // Styles may be based on each other in a circle.
  function inherited(index: number, depth: number): RunLook {
    const style = own[index]
    return style && depth < 20 ? { ...inherited(style.base, depth + 1), ...style.look } : {}
  }
  return own.map((_, index) => inherited(index, 0))
}

/** Gives the look of each byte of text that has one. */
function looksByByte(document: Buffer, list: Buffer, styles: RunLook[]): (RunLook | undefined)[] {
  const looks = new Array<RunLook | undefined>(document.length)
  const pages = Math.floor((list.length - 4) / 8)
  for (let index = 0; index < pages; index++) {
    const pageAt = (list.readUInt32LE(4 * (pages + 1 + index)) & 0x3fffff) * PAGE_BYTES
    const page = document.subarray(pageAt, pageAt + PAGE_BYTES)
    const runs = page[PAGE_BYTES - 1] ?? 0
    for (const [run, half] of page.subarray(4 * (runs + 1), 4 * (runs + 1) + runs).entries()) {
      const look = half ? lookOf(page.subarray(2 * half + 1, 2 * half + 1 + page.readUInt8(2 * half)), styles) : {}
      if (Object.values(look).some(Boolean))
        looks.fill(look, page.readUInt32LE(4 * run), page.readUInt32LE(4 * run + 4))
    }
  }
  return looks
}

function piecesIn(list: Buffer): Piece[] {
  const count = Math.floor((list.length - 4) / 12)
  return Array.from({ length: count }, (_, index) => {
    const entry = 4 * (count + 1) + 8 * index
    const place = list.readUInt32LE(entry + 2)
    const [at, width] = place & NARROW ? [(place - NARROW) / 2, 1] : [place, 2]
    const [start, end] = [list.readUInt32LE(4 * index), list.readUInt32LE(4 * index + 4)]
    return { start, end, at, width, properties: list.readUInt16LE(entry + 6) }
  })
}

function packPieces(pieces: Piece[]): Buffer {
  const list = Buffer.alloc(9 + 12 * pieces.length, 0)
  list.writeUInt32LE(list.length - 5, list.writeUInt8(2))
  for (const [index, { end, at, width, properties }] of pieces.entries()) {
    const entry = 9 + 4 * pieces.length + 8 * index
    list.writeUInt32LE(end, 9 + 4 * index)
    list.writeUInt32LE(width === 1 ? NARROW + 2 * at : at, entry + 2)
    list.writeUInt16LE(properties, entry + 6)
  }
  return list
}

/** Cuts pieces around the characters that differ, and points those to the new text, whose bytes begin at `textAt`. */
function redirected(pieces: Piece[], differs: (place: number) => boolean, textAt: number): Piece[] {
  const cut: Piece[] = []
  for (const piece of pieces) {
    for (let start = piece.start, end = start; start < piece.end; start = end) {
      while (end < piece.end && differs(end) === differs(start)) end++
      const source = differs(start)
        ? { at: textAt + 2 * start, width: 2 }
        : { at: piece.at + piece.width * (start - piece.start) }
      cut.push({ ...piece, start, end, ...source })
    }
  }
  return cut
}

function compoundOf(streams: Map<string, Buffer>): Buffer {
  const entries = [...streams].map(([name, stream]) => ({
    name,
    type: TypeEnum.DOCUMENT,
    length: stream.length,
    binaryProvider: () => new Uint8Array(stream),
  }))
  const root = { name: 'Root Entry', type: TypeEnum.ROOT, length: 0, children: entries.map((_, index) => index + 1) }
  return Buffer.from(burn([root, ...entries]))
}

/** Undefined for a file with a password, or without the usual parts. */
export function openDoc(bytes: Buffer, name: string): DocFile | undefined {
  const file = new Reader(new DataView(bytes.buffer, bytes.byteOffset, bytes.length))
  file.parse()
  const streams = new Map(
    file
      .rootFolder()
      .fileNameSets()
      .filter(({ name, length }) => /^(WordDocument|[01]Table|Data)$/.test(name) && length <= bytes.length)
      .map(({ name, provider }): [string, Buffer] => [name, Buffer.from(provider())]),
  )
  const document = streams.get('WordDocument')
  if (!document || document.length < PAGE_BYTES) return undefined
  if (document.readUInt16LE() === WORD_95) throw new Refusal(`${name} is from Word 95 or before. Save it as .docx.`)
  const flags = document.readUInt16LE(AT.flags)
  const tableName = flags & USES_SECOND_TABLE ? '1Table' : '0Table'
  const table = streams.get(tableName)
  if (!table || flags & ENCRYPTED) return undefined
  const structure = (at: number): Buffer =>
    table.subarray(document.readUInt32LE(at)).subarray(0, document.readUInt32LE(at + 4))

  // Properties that the pieces share come before the list of pieces.
  const list = structure(AT.pieces)
  let listAt = 0
  while (list[listAt] === 1) listAt += 3 + list.readUInt16LE(listAt + 1)
  if (list[listAt] !== 2) return undefined
  const pieces = piecesIn(list.subarray(listAt + 5).subarray(0, list.readUInt32LE(listAt + 1)))
  const byByte = looksByByte(document, structure(AT.pages), stylesIn(structure(AT.styles)))
  const looks: DocFile['looks'] = []
  let text = ''
  for (const { start, end, at, width } of pieces) {
    if (start !== text.length || end > document.length) throw new Error('its text is out of order.')
    const held = document.subarray(at, at + width * (end - start))
    text += width === 1 ? decodeBytes(held, 'windows-1252') : held.toString('utf16le')
    if (text.length !== end) throw new Error('its text is cut off.')
    for (let place = start; place < end; place++) looks.push(byByte[at + width * (place - start)])
  }

  return {
    text,
    looks,
    rangeOf(story) {
      let [start, end] = [0, 0]
      for (let index = 0; index <= STORIES.indexOf(story); index++) {
        ;[start, end] = [end, end + document.readUInt32LE(AT.lengths + 4 * index)]
      }
      return [start, end]
    },
    withText(other) {
      if (other === text) return bytes
      const cut = redirected(pieces, (place) => other[place] !== text[place], document.length)
      const newTable = Buffer.concat([table, list.subarray(0, listAt), packPieces(cut)])
      const newDocument = Buffer.concat([document, Buffer.from(other, 'utf16le')])
      newDocument.writeUInt32LE(table.length, AT.pieces)
      newDocument.writeUInt32LE(newTable.length - table.length, AT.pieces + 4)
      return compoundOf(new Map(streams).set('WordDocument', newDocument).set(tableName, newTable))
    },
  }
}
