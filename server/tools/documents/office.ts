import { type Archive, mainPartOf, openArchive } from './archive.ts'
import type { Parsed } from './job.ts'
import { hasText, SCAN_MARK } from './marks.ts'
import { readStyles } from './numbering.ts'
import { PICTURE, readProse } from './prose.ts'
import { readCellBook, readWorkbook } from './sheet-text.ts'

export async function readOffice(bytes: Buffer, name: string): Promise<Parsed> {
  const archive = await openArchive(bytes, name)
  const main = await mainPartOf(archive)
  if (/^xl\/.*\.xml$/i.test(main)) return { text: await readWorkbook(archive, main, name), scans: [] }
  if (!/^(word|ppt)\//i.test(main)) {
    const book = await (await import('./ods.ts')).openOds(archive, name, true)
    if (book) return { text: await readCellBook(book, name), scans: [] }
    return (await import('./older.ts')).readOlder(bytes, name)
  }
  const sections = await (/^word/i.test(main) ? readWord : readSlides)(archive, main)
  const isNeeded = sections.some(({ text }) => text.includes(PICTURE)) && !sections.some(({ text }) => hasText(text))
  const scans: Parsed['scans'] = []
  for (const section of sections) {
    if (!section.part || !section.text.includes(PICTURE) || hasText(section.text)) continue
    const pictures = (await archive.relations(section.part))
      .filter(({ type, target }) => type === 'image' && /\.(png|jpe?g|gif)$/i.test(target) && archive.has(target))
      .map(({ target }) => target)
      .sort(new Intl.Collator('en', { numeric: true }).compare)
    scans.push(...pictures.map((part) => ({ place: [part], isNeeded })))
    section.text += `\n${SCAN_MARK}`.repeat(pictures.length)
  }
  return { text: sections.map(({ title, text }) => (title ? `[${title}]\n${text}` : text)).join('\n\n'), scans }
}

interface Section {
  title?: string
  text: string
  /** Its pictures are shown to the model if it has no text. */
  part?: string
}

async function readWord(archive: Archive, main: string): Promise<Section[]> {
  const relations = await archive.relations(main)
  const styles = await readStyles(archive, relations)
  const sections: Section[] = [{ text: await readProse(archive, main, styles), part: main }]
  const seen = new Set([''])
  for (const { type, target } of relations) {
    if (!['header', 'footer', 'footnotes', 'endnotes', 'comments'].includes(type)) continue
    const text = await readProse(archive, target, styles)
    if (!seen.has(text)) sections.push({ title: type, text })
    seen.add(text)
  }
  return sections
}

const SLIDE_PARTS: ReadonlyMap<string, string> = new Map([
  ['notesSlide', 'Notes'],
  ['comments', 'Comments'],
  ['diagramData', 'Words in a diagram'],
])

async function readSlides(archive: Archive, main: string): Promise<Section[]> {
  const parts = new Map((await archive.relations(main)).map(({ id, target }) => [id, target]))
  // The parts' names keep the order in which slides were made. Only this list has the order they are shown in.
  const slides: string[] = []
  await archive.visit(main, {
    open(tag, attribute) {
      const part = tag === 'sldId' && parts.get(attribute(':id') ?? '')
      if (part) slides.push(part)
    },
  })
  const sections: Section[] = []
  for (const [index, slide] of slides.entries()) {
    sections.push({ title: `Slide ${index + 1}`, text: await readProse(archive, slide), part: slide })
    for (const { type, target } of await archive.relations(slide)) {
      const title = SLIDE_PARTS.get(type)
      const text = title && (await readProse(archive, target))
      if (text) sections.push({ title: `${title} of slide ${index + 1}`, text })
    }
  }
  return sections
}
