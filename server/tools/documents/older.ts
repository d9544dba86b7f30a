import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { type Format, formatFromBytes, initSync, toMarkdownBytes } from '@firecrawl/anydoc-wasm'
import { Refusal } from '#core/errors/refusal.ts'
import { readDoc } from './doc.ts'
import { openDoc } from './doc-file.ts'
import { formatOf } from './format.ts'
import type { Parsed } from './job.ts'
import { withOdfMarks } from './odf-marks.ts'
import { readCellBook } from './sheet-text.ts'
import { openXls } from './xls.ts'

initSync({ module: readFileSync(join(import.meta.dirname, 'anydoc.wasm')) })

const unread = (parts: string): string => `In this format, ${parts} are not read.`
const XLS_LOSSES = unread('pictures and charts')
const DOC_LOSSES = unread('pictures, charts and equations')
const MARKUP_PARTS = 'pictures, charts, text boxes, comments, headers and footers'
const HIDDEN = 'Hidden text may read as ordinary text.'
const RAISED = 'A raised digit may read as an ordinary one (10² as 102).'
const PROSE_LOSSES = `${unread(`equations, ${MARKUP_PARTS}`)} ${HIDDEN} ${RAISED}`
const LOSSES: Record<string, string> = {
  xlsx: unread('comments, links, pictures, currency formats and the marks of hidden rows'),
  odt: unread('pictures, charts, headers and footers'),
  odp: unread('pictures, charts and comments'),
  ppt: `${unread(`the rows and columns of tables, the numbers of lists, equations, ${MARKUP_PARTS}`)} ${HIDDEN} ${RAISED}`,
  rtf: `${unread(MARKUP_PARTS)} ${HIDDEN}`,
  epub: `${unread(MARKUP_PARTS)} ${HIDDEN} ${RAISED}`,
}
const ODT_TYPE = 'application/vnd.oasis.opendocument.text'
const LOCKED_STREAM = Buffer.from('EncryptedPackage', 'utf16le')

/** The library would give deleted words and raised digits as ordinary text, so they are turned into what it shows. */
function withVisibleChanges(rtf: Buffer): Buffer {
  const text = rtf
    .toString('latin1')
    .replace(/\\\\|\\deleted(?![a-z])|\\(?:super(?![a-z\d])|up(?:[4-9]|\d\d)(?!\d)) ?/g, (word) => {
      return /^\\(super|up)/.test(word) ? '\\super ^' : word.replace('deleted', 'strike')
    })
  return Buffer.from(text, 'latin1')
}

const locked = (name: string): Refusal => new Refusal(`${name} has a password. Save a copy without one.`)

function markdownOf(bytes: Buffer, format: Format | null, name: string): string {
  try {
    return toMarkdownBytes(bytes, format)
  } catch (error) {
    const { code } = error as { code?: string }
    if (code === 'resourceLimit') throw new Refusal(`${name} is too large or too deeply nested. Split it.`)
    throw code === 'encrypted' ? locked(name) : error
  }
}

function withMarks(bytes: Buffer, name: string, format: Format | null): Buffer | Promise<Buffer> {
  if (format === 'rtf') return withVisibleChanges(bytes)
  return format === 'odt' || format === 'odp' ? withOdfMarks(bytes, name) : bytes
}

/** Reads `.doc`, `.xls`, `.ppt`, `.odt`, `.odp`, RTF and EPUB. The first line says what is left out. */
export async function readOlder(bytes: Buffer, name: string): Promise<Parsed> {
  // The library does not recognise a text that Writer saved from a web page or as a master document.
  const format = formatFromBytes(bytes) ?? (bytes.subarray(0, 100).includes(ODT_TYPE) ? 'odt' : null)
  if (!format && bytes.includes(LOCKED_STREAM)) throw locked(name)
  if (!format && bytes.toString('latin1', 0, 2) === 'PK') {
    throw new Refusal(`${name} is a zip archive, but not an Office or OpenDocument file. Unpack it, or save it as one.`)
  }
  const book = format === 'xlsx' && formatOf(bytes, name) === 'compound' && openXls(bytes, name, true)
  if (book) return withLosses(XLS_LOSSES, await readCellBook(book, name))
  const toMarkdown = (file: Buffer): string => markdownOf(file, format, name).trim()
  const doc = format === 'doc' && openDoc(bytes, name)
  if (doc) return withLosses(DOC_LOSSES, readDoc(doc, name, toMarkdown))
  return withLosses(LOSSES[format ?? ''] ?? PROSE_LOSSES, toMarkdown(await withMarks(bytes, name, format)))
}

function withLosses(losses: string, text: string): Parsed {
  return { text: `[${losses}]\n${text}`, scans: [] }
}
