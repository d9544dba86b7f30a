import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { entry, must } from '#core/collections/maps.ts'
import { type Handoff, handoffValue, isOutside } from '#core/run/handoff.ts'
import { HANDOFF_FOLDER, type Rendered, renderForFile, renderItems, renderValue } from '#core/run/handoff-text.ts'
import { outsideText } from '#core/run/outside.ts'
import { tableFormatOf } from '#core/tables/format.ts'
import { asText, clip, count } from '#core/text/format.ts'
import { stringifyJson } from '#core/text/json.ts'
import { asksPerson, nameOf } from '#core/workflow/step.ts'
import { hashOf } from '../../system/hash.ts'
import { replaceFile } from '../../system/replace-file.ts'
import { itemOf } from '../task.ts'
import type { AgentTask } from '../types.ts'

const SAMPLE_CHARACTERS = 1500
const SAMPLE_LINES = 5

/** One thing that an agent is handed, as a section of its first message. */
export interface Handed {
  heading: string
  lead?: string
  body: string
  notes?: string
  /** The step that it comes from. */
  from?: Handoff
  /** Gives the body as a file would hold it. A section without this is never moved to a file. */
  forFile?(): Rendered
}

/** Marks an earlier step's text as outside content if it may come from a quarantined agent. */
export function markIfOutside(handoff: Handoff | undefined, text: string): string {
  return text && handoff && isOutside(handoff) ? outsideText(nameOf(handoff.step), text) : text
}

function ofValue(value: unknown, from: Handoff | undefined): Pick<Handed, 'body' | 'from' | 'forFile'> {
  return { body: markIfOutside(from, renderValue(value).text), from, forFile: () => renderForFile(value) }
}

function filesOf({ outcome }: Handoff): string | undefined {
  return outcome.outputs?.length ? `Files: ${outcome.outputs.map(({ path }) => path).join(', ')}` : undefined
}

function render(handoff: Handoff): Handed {
  const { step, error, item, list } = handoff
  const heading = `Result of ${nameOf(step)}${item === undefined ? '' : ' for this item'}`
  if (list) {
    const { lead, ...lines } = renderItems(handoff)
    return { heading, lead, body: markIfOutside(handoff, lines.text), from: handoff, forFile: () => lines }
  }
  if (error !== undefined)
    return { heading, body: `That step failed and has no result: ${markIfOutside(handoff, error)}` }
  const notes = filesOf(handoff)
  if (step.handoff === 'files') return { heading, body: notes ?? 'Files: none' }
  const value = handoffValue(handoff)
  const isForm = asksPerson(step) && typeof value === 'object' && value !== null && 'received' in value
  if (!isForm || !isOutside(handoff)) return { heading, notes, ...ofValue(value === '' ? '(empty)' : value, handoff) }
  // A person's own answer stays unmarked, apart from what they were shown.
  const { received, ...answer } = value
  return { heading, notes, lead: `${asText(answer)}\n\nThey were shown:`, ...ofValue(received, handoff) }
}

/** Every item of a later `forEach` may be handed the same long result, so it is rendered and stored once. */
const rendered = new WeakMap<Handoff, Handed>()
const stored = new WeakMap<Handed, { name: string; start: string; size: string }>()

export function resultsHandedTo({ before }: AgentTask): Handed[] {
  return before.map((handoff) => entry(rendered, handoff, () => render(handoff)))
}

/** The name and the cell of a row, if its sheet has one column. Lines of JSON may each have other keys. */
function onlyCellOf({ item }: AgentTask, row: unknown): [string, unknown] | undefined {
  if (item?.sheet === undefined || tableFormatOf(item.sheet) === 'jsonl' || Array.isArray(row)) return undefined
  const [cell, ...others] = Object.entries(row as object)
  return others.length === 0 ? cell : undefined
}

/**
 * An `llm` step pays the full price only for its item, so that is given in as few tokens as it can be. A cell stays
 * quoted, which keeps its text from passing for a heading.
 */
function brieflyHanded(task: AgentTask, handed: Handed, value: unknown): Handed {
  if (typeof value !== 'object' || value === null) return handed
  // The name of a column is the sheet's text too, so it stays with its cell if the sheet is outside content.
  const cell = handed.from ? undefined : onlyCellOf(task, value)
  if (cell) return { ...handed, heading: `Your item's ${stringifyJson(cell[0])}`, body: stringifyJson(cell[1]) ?? '' }
  return { ...handed, body: markIfOutside(handed.from, stringifyJson(value) ?? '') }
}

export function itemHandedTo(task: AgentTask): Handed[] {
  const { item, source } = itemOf(task) ?? {}
  if (!item) return []
  const own = item.origin && source?.item !== undefined ? source : undefined
  const lead = own && `What ${nameOf(own.step)} gave for ${markIfOutside(own, own.item ?? '')}:`
  const handed = { heading: 'Your item', lead, notes: own && filesOf(own), ...ofValue(item.value, source) }
  return [task.step.type === 'llm' ? brieflyHanded(task, handed, item.value) : handed]
}

/** Writes a section's body into the run's record, and gives a section that names the file and shows its start. */
function movedToFile({ scope }: AgentTask, handed: Handed, canQuery: boolean): Handed {
  const { name, start, size } = entry(stored, handed, () => {
    const { text, lines } = must(handed.forFile, 'a file')()
    const bytes = Buffer.from(`${text}\n`)
    const name = `${handed.from?.step.id ?? 'item'}-${hashOf(bytes).slice(0, 12)}.${lines === undefined ? 'txt' : 'jsonl'}`
    const folder = must(scope.fileScope.handoffs, 'a folder for hand-offs')
    mkdirSync(folder, { recursive: true })
    if (!existsSync(join(folder, name))) replaceFile(join(folder, name), bytes)
    if (lines === undefined)
      return { name, start: clip(text, SAMPLE_CHARACTERS), size: count(text.length, 'character') }
    const first = text.split('\n', SAMPLE_LINES).map((line) => clip(line, SAMPLE_CHARACTERS / SAMPLE_LINES))
    return { name, start: first.join('\n'), size: `${count(lines, 'line')} of JSON` }
  })
  const path = `${HANDOFF_FOLDER}/${name}`
  const how = canQuery && name.endsWith('.jsonl') ? 'Query it with query_tables, or read it' : 'Read it'
  const told = `This is too large to show. All ${size} are in the file ${path}. ${how} with read_file. Do not answer from its start alone, which is:`
  return { ...handed, body: `${told}\n${markIfOutside(handed.from, start)}` }
}

export function lengthOf(sections: readonly Handed[]): number {
  return sections.reduce((sum, { lead = '', body, notes = '' }) => sum + lead.length + body.length + notes.length, 0)
}

/** Moves the largest sections to files until the rest fit into `room` characters. */
export function fitted(task: AgentTask, sections: readonly Handed[], room: number, canQuery: boolean): Handed[] {
  const all = [...sections]
  const movable = sections.filter(({ forFile, body }) => forFile && body.length > 2 * SAMPLE_CHARACTERS)
  for (const handed of movable.sort((one, other) => other.body.length - one.body.length)) {
    if (lengthOf(all) <= room) break
    all[all.indexOf(handed)] = movedToFile(task, handed, canQuery)
  }
  return all
}
