import { readFileSync, statSync } from 'node:fs'
import { entry } from '#core/collections/maps.ts'
import { messageOf } from '#core/errors/refusal.ts'
import { unmentionedNotVerified } from '#core/run/handoff.ts'
import { LEAST_CACHED, type Part, textOf, textPart } from '#core/run/message.ts'
import { outside, outsideText } from '#core/run/outside.ts'
import { isSystemRun, type RunSetup } from '#core/run/setup.ts'
import { nameOf } from '#core/workflow/step.ts'
import { giveWay } from '../../system/give-way.ts'
import type { Document } from '../../tools/documents/read.ts'
import { failedChecksBefore, failuresBefore } from '../failed-checks.ts'
import { StepFailure } from '../failure.ts'
import { hashInputFile } from '../step-files.ts'
import type { AgentTask, InputFile, LiveRun } from '../types.ts'
import { fillForModel } from '../values.ts'
import { fitted, type Handed, itemHandedTo, lengthOf, markIfOutside, resultsHandedTo } from './handoffs.ts'
import type { Role } from './role.ts'
import { sentBackTexts } from './sent-back.ts'
import { isInItem, sharesFile, sharesInputs, sharesResult, splitShared } from './sharing.ts'

/** These limit how many characters of one file, and of all files, go into the prompt. Other files are only named. */
const INLINE_FILE = 20_000
const INLINE_TOTAL = 100_000
const INLINE_IMAGES = 5
/** Past this size a file is named without being opened. */
const OPENED_BYTES = 5 * 2 ** 20

/** A heading and its body. The body is a part of its own, so that a long one is stored once however many get it. */
function section(heading: string, body: string): Part[] {
  return body ? [textPart(`\n\n## ${heading}\n\n`), textPart(body)] : []
}

/** The Operator is a model that reads outside content, so its message is marked as outside content too. */
function requestOf({ message, source }: RunSetup): string {
  return message && source === 'operator' ? textOf(outside('the Operator', [textPart(message)])) : message
}

function handedSection({ heading, lead, body, notes }: Handed): Part[] {
  if (!lead && !body) return []
  const start = textPart(`\n\n## ${heading}\n\n${lead ? `${lead}\n` : ''}`)
  return [start, ...[body, notes && `\n\n${notes}`].flatMap((text) => (text ? [textPart(text)] : []))]
}

function warningSections(task: AgentTask): Part[] {
  const failed = failedChecksBefore(task)
  const passedOver = failuresBefore(task)
  const doubts = task.before.flatMap((handoff) =>
    unmentionedNotVerified(handoff).map((item) => `- ${nameOf(handoff.step)}: ${markIfOutside(handoff, item)}`),
  )
  return [
    ...section('What earlier steps could not verify', doubts.join('\n')),
    ...section('What failed earlier, and is missing from the results', passedOver && outsideText('errors', passedOver)),
    ...section('Checks that failed on earlier files', failed && textOf(outside('checks', [textPart(failed)]))),
  ]
}

/** An attachment goes to every agent, and a PDF takes long to read, so a run reads the same bytes once. */
async function documentOf(run: LiveRun, absolute: string, page: 1 | 'all'): Promise<Document> {
  return entry(run.documents, `${page} ${absolute} ${await hashInputFile(run, absolute)}`, () =>
    run.parts.documents.read(readFileSync(absolute), absolute, {
      page,
      storeBlob: run.storeFile,
      signal: run.wholeSignal,
    }),
  )
}

interface Section {
  parts: Part[]
  /** All of a step's items are given it alike. */
  isShared: boolean
}

async function fileSections(task: AgentTask, canRead: boolean, spare: number): Promise<Section[]> {
  const { run } = task
  const attached = run.state.setup.files.map(({ path }): InputFile => ({ path, absolute: path }))
  const room = { text: INLINE_TOTAL, images: INLINE_IMAGES, spare }

  /** The file's content, or undefined if the agent should read it for itself. */
  async function contentOf(absolute: string, limit: number): Promise<Part[] | undefined> {
    if (canRead && (room.text <= 0 || statSync(absolute).size > OPENED_BYTES)) return undefined
    const { parts, pages } = await documentOf(run, absolute, canRead ? 1 : 'all')
    const { length } = textOf(parts)
    const images = parts.filter(({ type }) => type === 'image').length
    if (canRead && (pages > 1 || length > Math.min(limit, room.spare) || images > room.images)) return undefined
    room.images -= images
    room.text -= length
    room.spare -= length
    return parts.map((part) => (part.type === 'text' ? textPart(run.parts.redact(part.text)) : part))
  }

  const sections: Section[] = []
  for (const file of [...attached, ...task.files]) {
    const { path, absolute, instead } = file
    const parts = [textPart(`\n\n## File ${path}\n\n`)]
    const isShared = isInItem(task) && (attached.includes(file) || sharesFile(task, file))
    sections.push({ parts, isShared })
    if (!absolute) {
      parts.push(
        textPart(
          instead ?? 'An earlier step was to write this file, and did not in this run. Do not rely on an older copy.',
        ),
      )
      continue
    }
    await giveWay()
    try {
      // A shared file is cheaper from the cache than if every item read it.
      const content = await contentOf(absolute, isShared ? INLINE_TOTAL : INLINE_FILE)
      // The tag around the content names the file, and a step with no tools needs its path for nothing else.
      if (task.step.type === 'llm') parts[0] = textPart('\n\n')
      parts.push(...(content ? outside(path, content) : [textPart('Not shown here. Read it with read_file.')]))
    } catch (error) {
      if (!canRead) throw new StepFailure(`It cannot read ${path}: ${messageOf(error)}`)
      parts.push(textPart(`It cannot be shown: ${messageOf(error)}`))
    }
  }
  return sections
}

/** Short neighbouring texts become one part, which keeps the journal small. */
function joined(parts: Part[]): Part[] {
  const all: Part[] = []
  for (const part of parts) {
    const last = all.at(-1)
    if (part.type !== 'text' || last?.type !== 'text' || last.text.length + part.text.length > 8000) all.push(part)
    else all[all.length - 1] = textPart(last.text + part.text)
  }
  return all
}

function endingShared(parts: Part[]): Part[] {
  const all = joined(parts)
  const last = all.findLastIndex(({ type }) => type === 'text')
  return all.map((part, index) => (index === last && part.type === 'text' ? { ...part, endsShared: true } : part))
}

/**
 * An agent's first message: its step, and all that it is given. What does not fit into `room` characters is left in
 * files, if the agent can read them. If a step's items share much, that comes first, so that it can be cached.
 */
export async function openingOf(task: AgentTask, { duties, answerDuty, tools }: Role, room: number): Promise<Part[]> {
  const { run, step, values } = task
  const { setup } = run.state
  const paragraph = (text?: string): Part[] => (text ? [textPart(`\n\n${text}`)] : [])
  const answer = paragraph(answerDuty)
  const closing = duties.flatMap(paragraph)
  if (isSystemRun(setup)) return joined([textPart(setup.message), ...closing, ...answer])
  const lines = Object.keys(values.inputs).map((name) => `- ${name}: ${fillForModel(task, `{{inputs.${name}}}`)}`)
  const inputs = section('Inputs', lines.join('\n'))
  const title = textPart(`# Your step: ${nameOf(step)}`)
  const instructions = textPart(`\n\n${fillForModel(task, step.instructions).trim()}`)
  if (setup.chat)
    return joined([
      title,
      instructions,
      ...inputs,
      ...closing,
      ...answer,
      ...paragraph(setup.chat.lead + setup.message),
    ])
  const request = section("The run's message", requestOf(setup))
  const first = [title, instructions, ...request, ...inputs]
  const last = [
    ...warningSections(task),
    ...sentBackTexts(task).flatMap(([heading, text]) => section(heading, text)),
    ...section('An earlier attempt failed', task.lastError ?? ''),
    ...closing,
  ]
  const has = (tool: string): boolean => tools.some(({ name }) => name === tool)
  const canRead = has('read_file')
  const left = room - textOf([...first, ...last, ...answer]).length
  const ownItem = itemHandedTo(task)
  const whole = [...ownItem, ...resultsHandedTo(task)]
  const handed = canRead ? fitted(task, whole, left, has('query_tables')) : whole
  const item = handed.slice(0, ownItem.length).flatMap(handedSection)
  const given = [
    ...(await fileSections(task, canRead, left - lengthOf(handed))),
    ...handed
      .slice(ownItem.length)
      .map((each) => ({ parts: handedSection(each), isShared: sharesResult(task, each.from) })),
  ]
  const plain = (): Part[] => joined([...first, ...item, ...given.flatMap(({ parts }) => parts), ...last, ...answer])
  if (!isInItem(task)) return plain()

  const all = [{ parts: request, isShared: true }, { parts: inputs, isShared: sharesInputs(task) }, ...given]
  const partsThat = (are: boolean): Part[] => all.flatMap(({ parts, isShared }) => (isShared === are ? parts : []))
  const [common = '', own = ''] = splitShared(task, step.instructions.trim()).map((text) => fillForModel(task, text))
  // Instructions that go on with an item's own values end the shared part, so that they stay in one piece.
  const shared = own
    ? [title, ...partsThat(true), ...answer, textPart(`\n\n## Your instructions\n\n${common}`)]
    : [title, instructions, ...partsThat(true), ...answer]
  if (textOf(shared).length < LEAST_CACHED) return plain()
  // An item's heading is the same for all, and a token from the cache costs a tenth as much.
  const heading = own || ownItem[0]?.lead ? [] : item.slice(0, 1)
  const rest = [textPart(own), ...item.slice(heading.length), ...partsThat(false), ...last]
  return [...endingShared([...shared, ...heading]), ...joined(rest)]
}
