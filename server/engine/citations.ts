import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { messageOf } from '#core/errors/refusal.ts'
import type { Outcome } from '#core/run/events.ts'
import { type Citation, citationOf, describePlace, mayCite } from '#core/text/citation.ts'
import { clip, count } from '#core/text/format.ts'
import { nameOf, usesModel } from '#core/workflow/step.ts'
import type { Addresses } from '../tools/deliver/job.ts'
import { countLines } from '../tools/documents/excerpt.ts'
import { openLargeText } from '../tools/documents/large-text.ts'
import { splitPages } from '../tools/documents/marks.ts'
import { readBytes, readEffect } from '../tools/files/shared.ts'
import { locateLinked } from '../tools/links.ts'
import type { Location } from '../tools/paths.ts'
import { verdictOn } from './policy.ts'
import { fileStats } from './step-files.ts'
import type { Task } from './types.ts'

const MAX_NAMED = 10
const MAX_MARKDOWN_BYTES = 2 ** 21

interface Extent {
  lines: number
  pages: number
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return mayCite(value) ? [value] : []
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : []
}

/** The links of a task, by the file that they stand in. Those of its answer have an empty key. */
async function linksOf(task: Task, { result, outputs = [] }: Outcome): Promise<Map<string, string[]>> {
  const { run, scope, step, state } = task
  const links = new Map<string, string[]>()
  for (const call of state.turns.flatMap(({ calls }) => calls))
    if (call?.cites) links.set(call.subject ?? '', call.cites)
  if (!usesModel(step)) return links
  async function add(from: string, texts: string[]): Promise<void> {
    if (texts.length === 0) return
    const job = { kind: 'addresses', name: from || 'The answer', texts } as const
    links.set(from, (await run.parts.documents.inHost<Addresses>(job, run.signal)).links)
  }
  for (const { path, hash, bytes, patched } of outputs) {
    if (!isMarkdown(path) || patched || bytes > MAX_MARKDOWN_BYTES) continue
    const file = resolve(scope.fileScope.folder, path)
    const content = task.lastWritten?.hash === hash ? task.lastWritten.bytes : fileStats(file) && readFileSync(file)
    if (content) await add(path, textsIn(content.toString()))
  }
  // An answer that repeats a file's links has them from that file's folder.
  const inFiles = new Set([...links.values()].flat())
  await add('', textsIn(result))
  return links.set('', links.get('')?.filter((link) => !inFiles.has(link)) ?? [])
}

function isMarkdown(path = ''): boolean {
  return /\.(md|markdown)$/i.test(path)
}

/** Gives undefined for a file that cannot be read, or not without asking, since its places are then unknown. */
async function extentOf(task: Task, file: Location): Promise<Extent | undefined> {
  try {
    if (verdictOn(task, readEffect(task.scope.fileScope, file.absolute)).do !== 'run') return undefined
    const large = await openLargeText(file.absolute, String)
    if (large) return { lines: await countLines(large.pieces(task.run.signal)), pages: 0 }
    const text = await task.run.parts.documents.readText(readBytes(file), file.relative, task.run.signal)
    return {
      lines: await countLines([text]),
      pages: splitPages(text).at(-1)?.page ?? 0,
    }
  } catch {
    task.run.signal.throwIfAborted()
    return undefined
  }
}

function faultIn({ page, line = 0, lastLine = line }: Citation, { lines, pages }: Extent): string | undefined {
  if (page !== undefined) return page >= 1 && page <= pages ? undefined : `it has ${count(pages, 'page')}`
  return Math.min(line, lastLine) >= 1 && Math.max(line, lastLine) <= lines
    ? undefined
    : `it has ${count(lines, 'line')}`
}

/** Makes the run need attention if a task's answer or documents cite a place that does not exist. */
export async function checkCitations(task: Task, outcome: Outcome): Promise<void> {
  const { run, scope, at, step } = task
  // A replay's folder holds only the files that were recorded.
  if (run.parts.standIn) return
  const extents = new Map<string, Extent | undefined>()
  async function faultOf(cited: Citation, from: string): Promise<string | undefined> {
    const file = locateLinked(scope.fileScope, cited.path, from)
    if (!file.exists) return 'there is no such file'
    if (!extents.has(file.absolute)) extents.set(file.absolute, await extentOf(task, file))
    const extent = extents.get(file.absolute)
    return extent && faultIn(cited, extent)
  }
  const faults = new Set<string>()
  for (const [from, links] of await linksOf(task, outcome)) {
    for (const cited of links.flatMap((link) => citationOf(link) ?? [])) {
      const fault = await faultOf(cited, from).catch((error) => messageOf(error).replace(/\.$/, ''))
      const who = from || `"${nameOf(step)}"`
      if (fault) faults.add(`${who} cites ${describePlace(cited)} of ${clip(cited.path, 200)}, but ${fault}.`)
    }
  }
  run.signal.throwIfAborted()
  if (faults.size === 0) return
  const more = faults.size > MAX_NAMED ? [`And ${faults.size - MAX_NAMED} more.`] : []
  const text = run.parts.redact([...[...faults].slice(0, MAX_NAMED), ...more].join('\n'))
  run.append({ type: 'attention', at, kind: 'citation', text })
}
