import { readFile } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { getDocumentProxy, getResolvedPDFJS } from 'unpdf'
import { Refusal } from '#core/errors/refusal.ts'
import type { Parsed } from './job.ts'
import { SCAN_MARK } from './marks.ts'
import { isGarbled } from './pdf-garbled.ts'
import { layOut, type Piece } from './pdf-layout.ts'
import type { Letters } from './pdf-letters.ts'
import type { RuleItem } from './pdf-rules.ts'
import { findStruck, joinMarks, withMarks } from './pdf-struck.ts'

const GARBLED =
  '[The text above seems to be rubbish, because a font names the wrong letters. Believe only the picture.]'
const MAX_PAGES = 2000
/** A scanner's stamp or a page number is shorter than this, and a page of prose is longer. */
const SPARSE = 200
/** A picture that covers less of its page than this is taken for a logo. */
const LARGE_PICTURE = 0.2

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>
type PdfPage = Awaited<ReturnType<Pdf['getPage']>>

/** Chinese, Japanese and Korean fonts may rely on standard character tables, which the build puts beside this code. */
class BinaryDataFactory {
  async fetch({ kind, filename }: { kind: string; filename: string }): Promise<Uint8Array> {
    if (kind !== 'cMapUrl') throw new Error('Not bundled.')
    return new Uint8Array(await readFile(join(import.meta.dirname, 'cmaps', basename(filename))))
  }
}

export async function readPdf(bytes: Buffer, name: string): Promise<Parsed> {
  // PDF.js cannot open a file without this key either, but it first searches all of the file for a way to mend it.
  if (bytes.lastIndexOf('/Root') < 0) throw new Error('it has no list of its pages. It may have been cut off.')
  const options = { verbosity: 0, BinaryDataFactory, useWorkerFetch: false, useSystemFonts: true, cMapPacked: true }
  // The bytes are copied, because the library detaches the buffer that it is given.
  const pdf = await getDocumentProxy(new Uint8Array(bytes), options).catch((error: Error) => {
    throw error.name === 'PasswordException' ? new Refusal(`${name} has a password. Save a copy without one.`) : error
  })
  let letters: Promise<Letters | undefined> | undefined
  function loadLetters(): Promise<Letters | undefined> {
    // PDFium refuses some damaged files whose text can still be read.
    letters ??= import('./pdf-letters.ts').then(({ openLetters }) => openLetters(bytes).catch(() => undefined))
    return letters
  }
  try {
    if (pdf.numPages > MAX_PAGES) throw new Refusal(`${name} has more than 2,000 pages. Split it.`)
    // Asking each page for its annotations takes time. Their key is in the bytes, unless objects are packed in streams.
    const mayHaveNotes = bytes.includes('/Annots') || bytes.includes('/ObjStm')
    const pages: string[] = []
    const scans: Parsed['scans'] = []
    for (let number = 1; number <= pdf.numPages; number++) {
      const page = await pdf.getPage(number)
      const { text, notes } = await contentOf(page, mayHaveNotes, loadLetters)
      const isScan = text === '' || notes.includes(GARBLED) || (isSparse(text) && (await hasLargePicture(page)))
      if (isScan) scans.push({ place: [number], isNeeded: text === '' })
      pages.push([`[PDF page ${number}]`, text, ...notes, isScan && SCAN_MARK].filter(Boolean).join('\n'))
      page.cleanup()
    }
    if (scans.length === pages.length) for (const scan of scans) scan.isNeeded = true
    else if (bytes.includes('/Subtype/Image') || bytes.includes('/Subtype /Image')) {
      pages.push('[pictures beside the text of this PDF, not read]')
    }
    return { text: pages.join('\n\n'), scans }
  } finally {
    ;(await letters)?.close()
    await pdf.loadingTask.destroy()
  }
}

/** The text of a page, and notes on its form fields, links and comments. */
async function contentOf(
  page: PdfPage,
  mayHaveNotes: boolean,
  loadLetters: () => Promise<Letters | undefined>,
): Promise<{ text: string; notes: string[] }> {
  const [{ items }, annotations] = await Promise.all([page.getTextContent(), mayHaveNotes ? page.getAnnotations() : []])
  const pieces = items.filter((item) => 'str' in item) as Piece[]
  const notes: string[] = []
  for (const note of annotations) {
    const said = note.contentsObj?.str
    if (note.subtype === 'Widget') notes.push(...describeField(note))
    else if (note.url) notes.push(`[link: ${note.url}]`)
    else if (note.subtype === 'StrikeOut') notes.push(`[struck out: ${note.overlaidText ?? 'some words'}]`)
    else if (note.subtype === 'FileAttachment') notes.push('[attached file, not read]')
    if (said && !['Popup', 'Link', 'Widget'].includes(note.subtype)) {
      notes.push(`[comment${note.overlaidText ? ` on "${note.overlaidText}"` : ''}: ${said}]`)
    }
  }
  const isRubbish = isGarbled(pieces)
  const rules = (items as Partial<RuleItem>[]).map(({ rule }) => rule).filter((rule) => rule !== undefined)
  const struck = findStruck(pieces, rules)
  if (struck.size > 0) {
    const letters = (await loadLetters())?.on(page.pageNumber) ?? []
    if (letters.length === 0) notes.push('[lines that may strike out words on this page, not read]')
    else for (const [piece, through] of struck) piece.str = withMarks(piece, through, letters)
  }
  const text = struck.size > 0 ? joinMarks(layOut(pieces)) : layOut(pieces)
  // A font with no table of its characters gives control codes or private ones, and only its picture can be read.
  const unknown = text.match(/[^\n -~\xa0-\udfff\uf900-\ufffc]/g)?.length ?? 0
  if (unknown > 0 && /[^\P{Cc}\n]/u.test(text)) notes.push('[some letters in a font that does not name them, not read]')
  if (unknown > 0 && unknown > text.replace(/\s/g, '').length / 3) return { text: '', notes: [...new Set(notes)] }
  return { text, notes: [...new Set(isRubbish ? [GARBLED, ...notes] : notes)] }
}

function isSparse(text: string): boolean {
  return text.split(/\s+/, SPARSE).join(' ').length < SPARSE
}

function describeField(field: Record<string, unknown>): string[] {
  const { fieldName, alternativeText, fieldValue, checkBox, radioButton, exportValue, buttonValue } = field
  const label = alternativeText || fieldName
  if (checkBox) return [`[field "${label}": ${fieldValue === exportValue ? `ticked, ${exportValue}` : 'not ticked'}]`]
  const value = [fieldValue].flat().join(', ')
  return value && (!radioButton || fieldValue === buttonValue) ? [`[field "${label}": ${value}]`] : []
}

async function hasLargePicture(page: PdfPage): Promise<boolean> {
  const { OPS } = await getResolvedPDFJS()
  const pictures = [OPS.paintImageXObject, OPS.paintInlineImageXObject, OPS.paintImageMaskXObject]
  const { fnArray, argsArray } = await page.getOperatorList()
  const areaOf = (matrix?: number[] | null): number => {
    const [a = 1, b = 0, c = 0, d = 1] = matrix ?? []
    return Math.abs(a * d - b * c)
  }
  // A picture is drawn into a square of side 1, so its area is the scale of the drawing at that moment.
  const saved: number[] = []
  let [scale, area] = [1, 0]
  for (const [index, operator] of fnArray.entries()) {
    if (operator === OPS.save || operator === OPS.paintFormXObjectBegin) saved.push(scale)
    if (operator === OPS.restore || operator === OPS.paintFormXObjectEnd) scale = saved.pop() ?? 1
    else if (operator === OPS.transform) scale *= areaOf(argsArray[index])
    else if (operator === OPS.paintFormXObjectBegin) scale *= areaOf(argsArray[index][0])
    else if (pictures.includes(operator)) area += scale
  }
  const { width, height } = page.getViewport({ scale: 1 })
  return area > width * height * LARGE_PICTURE
}
