import type { Archive, TagVisitor } from './archive.ts'
import { chartsOf } from './chart.ts'
import { equationReader } from './equation.ts'
import { depthOf, isOn, type Look, type Styles, showCount } from './numbering.ts'
import { marked, type RunLook, scriptAt, scriptNamed } from './run-look.ts'

/** These tags are skipped. They hold fallback copies of drawings, text that a tracked change removed, and settings. */
const SKIPPED = new Set(
  'Fallback moveFrom del pPrChange rPrChange tcPrChange trPrChange tabs tabLst lstStyle rt'.split(' '),
)
export const PICTURE = '[picture, not read]'
const SIGNS: ReadonlyMap<string, string> = new Map([
  ['tab', '\t'],
  ['br', '\n'],
  ['cr', '\n'],
  ['noBreakHyphen', '-'],
  ['blip', PICTURE],
  ['imagedata', PICTURE],
  ['sym', '[symbol, not read]'],
  ['OLEObject', '[embedded object, not read]'],
  ['relIds', '[diagram, not read]'],
  ['altChunk', '[embedded document, not read]\n'],
])
const NOTES = new Set(['footnote', 'endnote', 'comment'])
const MAX_COLUMNS = 64

function headingOf(style = ''): string {
  const level = /^title$/i.test(style) ? 1 : Number(/^Heading ?([1-6])$/i.exec(style)?.[1])
  return level ? `${'#'.repeat(level)} ` : ''
}

/** The text of a part made of paragraphs and tables, as Markdown. Word and PowerPoint name these tags alike. */
export async function readProse(archive: Archive, part: string, styles?: Styles): Promise<string> {
  const relations = await archive.relations(part)
  const links = new Map(relations.map(({ id, target }) => [id, target]))
  const charts = await chartsOf(archive, relations)
  /** The text around each open table cell, and how many columns that cell takes. */
  const outer: { text: string; spans: number }[] = []
  let text = ''
  let skipping = 0
  let equation: TagVisitor | undefined
  let paragraph: Look = {}
  let label = ''
  let isParagraphStruck = false
  let run: RunLook = {}
  let link: string | undefined
  let slideCounts: number[] = []

  const columnsIn = (value?: string): number => Math.min(Math.max(Number(value) || 0, 0), MAX_COLUMNS)

  function endSettings(): void {
    const look = styles?.resolve(paragraph) ?? paragraph
    isParagraphStruck = look.isStruck === true
    label ||= styles?.nextLabel(look) ?? ''
    text +=
      (headingOf(look.name ?? paragraph.style) || (label && '  '.repeat(depthOf(look.level)))) + (label && `${label} `)
  }

  /** PowerPoint gives the look of text as attributes. */
  function openOnSlide(tag: string, attribute: (name: string) => string | undefined): void {
    if (tag === 'txBody') slideCounts = []
    else if (tag === 'sld' && !isOn(attribute('show'))) text += '[This slide is hidden.]\n'
    else if (tag === 'pPr' && !styles) paragraph.level = Number(attribute('lvl'))
    else if (tag === 'buChar') label = '-'
    else if (tag === 'buAutoNum') {
      const depth = depthOf(paragraph.level)
      const count = (slideCounts[depth] ?? Number(attribute('startAt') ?? 1) - 1) + 1
      slideCounts.length = depth
      slideCounts[depth] = count
      label = `${showCount(count, attribute('type') ?? '')}.`
    } else if (tag === 'rPr') {
      const baseline = Number.parseFloat(attribute('baseline') ?? '0')
      if (/^(sng|dbl)/.test(attribute('strike') ?? '')) run.isStruck = true
      if (baseline) run.script = baseline > 0 ? '^' : '_'
    } else if (tag === 'hlinkClick') link = links.get(attribute(':id') ?? '')
    else if (tag === 'chart') text += charts.get(attribute(':id') ?? '') ?? '[chart, not read]'
    else text += SIGNS.get(tag) ?? ''
  }

  function open(tag: string, attribute: (name: string) => string | undefined): void {
    const cell = outer.at(-1)
    if (tag === 'r') run = { isStruck: isParagraphStruck }
    else if (tag === 'p') [paragraph, label, isParagraphStruck] = [{}, '', false]
    else if (tag === 'tc') {
      outer.push({ text, spans: 1 })
      text = isOn(attribute('vMerge') ?? '0') ? '[as above]' : ''
    } else if (tag === 'tr') text += '|'
    else if (tag === 'gridBefore') text += ' |'.repeat(columnsIn(attribute(':val')))
    else if (tag === 'gridSpan' && cell) cell.spans = columnsIn(attribute(':val')) || 1
    else if (tag === 'vMerge') text += attribute(':val') === 'restart' ? '' : '[as above]'
    else if (tag === 'pStyle') paragraph.style = attribute(':val')
    else if (tag === 'numId') paragraph.list = attribute(':val')
    else if (tag === 'ilvl') paragraph.level = Number(attribute(':val'))
    else if (tag === 'rStyle') {
      const { isStruck, isHidden, script } = styles?.resolve({ style: attribute(':val') }) ?? {}
      run = { isStruck: run.isStruck || isStruck, isHidden, script }
    } else if (tag === 'strike') run.isStruck = isOn(attribute(':val'))
    else if (tag === 'dstrike') run.isStruck ||= isOn(attribute(':val'))
    else if (tag === 'vanish') run.isHidden = isOn(attribute(':val'))
    else if (tag === 'vertAlign') run.script = scriptNamed(attribute(':val'))
    else if (tag === 'position') run.script = scriptAt(Number(attribute(':val'))) ?? run.script
    else if (tag === 'checkBox') text += '☐'
    else if (tag === 'checked' || tag === 'default') {
      if (/[☐☒]$/.test(text) && !attribute('w14:val')) text = text.slice(0, -1) + (isOn(attribute(':val')) ? '☒' : '☐')
    } else if (tag === 'hyperlink') link = links.get(attribute(':id') ?? '')
    else if (tag.endsWith('Reference') && NOTES.has(tag.slice(0, -9)))
      text += `[${tag.slice(0, -9)} ${attribute(':id')}]`
    else if (NOTES.has(tag)) {
      if (/separator|continuation/i.test(attribute(':type') ?? '')) skipping++
      else text += `[${tag} ${attribute(':id')}]: `
    } else openOnSlide(tag, attribute)
  }

  function close(tag: string, content: string): void {
    if (tag === 't') text += marked(content, run)
    else if (tag === 'pPr') endSettings()
    else if (tag === 'p' || tag === 'tr' || tag === 'tbl') text += '\n'
    else if (tag === 'text') text += `${content}\n`
    else if (link && tag === (styles ? 'hyperlink' : 'r')) [text, link] = [`${text} <${link}>`, undefined]
    else if (tag === 'tc') {
      const { text: before = '', spans = 1 } = outer.pop() ?? {}
      text = `${before} ${text.trim().replaceAll('\n', ' ').replaceAll('|', '\\|')}${' |'.repeat(spans)}`
    }
  }

  await archive.visit(part, {
    open(tag, attribute) {
      if (tag === 'oMath' && skipping === 0) {
        equation ??= equationReader((latex) => {
          ;[text, equation] = [`${text}$${latex}$`, undefined]
        })
      }
      if (equation) equation.open(tag, attribute)
      // On a slide, this field is only the slide's own number.
      else if (skipping > 0 || SKIPPED.has(tag) || (tag === 'fld' && attribute('type') === 'slidenum')) skipping++
      else if (tag !== 't') open(tag, attribute)
    },
    close(tag, content) {
      if (equation) equation.close(tag, content)
      else if (skipping > 0) skipping--
      else close(tag, content)
    },
  })
  return text
    .replaceAll('~~~~', '')
    .replace(/\n{3,}/g, '\n\n')
    .trim()
}
