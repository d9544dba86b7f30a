import { type Document, isMap, visit } from 'yaml'
import { atOnce, type Stages } from '../../collections/stages.ts'
import { Refusal } from '../../errors/refusal.ts'
import { idOf, same } from '../edits/data.ts'
import { readDocumentInStages } from '../read-document.ts'
import { commentedSteps, findSnippet, type Snippet } from './comments.ts'
import { jsonIndent } from './entries.ts'
import { endOf, indented, lineStart, render, type Source, type Splice, startOf } from './source.ts'
import { sync } from './sync.ts'

const BOM = '\uFEFF'

function parseInStages(text: string): Stages<Document> {
  return readDocumentInStages(text, { keepSourceTokens: true })
}

function parse(text: string): Document {
  return atOnce(parseInStages(text))
}

function dataOf(document: Document): unknown {
  return document.toJS({ maxAliasCount: -1 })
}

function holds(document: Document, data: unknown): boolean {
  try {
    return document.errors.length === 0 && same(dataOf(document), data)
  } catch {
    // An alias whose anchor is gone is found only on reading the data.
    return false
  }
}

function spliced(text: string, splices: Splice[]): string {
  const newline = /\r?\n/.exec(text)?.[0] ?? '\n'
  const parts: string[] = []
  let at = 0
  for (const splice of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    parts.push(text.slice(at, splice.start), splice.text.replace(/\r?\n/g, newline))
    at = Math.max(at, splice.end)
  }
  return parts.join('') + text.slice(at)
}

/** Replaces an alias with its value, so that it does not change along with its anchor. */
function spellOutAliases(source: Source, document: Document): void {
  const changes = [...source.splices]
  visit(document, {
    Alias(_, alias) {
      const [start, end, target] = [startOf(alias), endOf(source.text, alias), alias.resolve(document)]
      if (!target || changes.some((each) => each.start <= start && end <= each.end)) return
      const [from, , to = 0] = target.range ?? [0]
      if (!changes.some((each) => each.start <= to && from <= each.end)) return
      const value = target.toJS(document, { maxAliasCount: -1 })
      source.splices.push({ start, end, text: render(source, value, { flow: true }) })
    },
  })
}

function splitBom(text: string): [bom: string, body: string] {
  return text.startsWith(BOM) ? [BOM, text.slice(BOM.length)] : ['', text]
}

/** Holds a file's text and its parsed document, which leaves out the byte order mark. */
export interface Patched {
  text: string
  document: Document
}

/** Remembers comments from one patch to the next, so that an entry which is put back or pasted has its own. */
export interface CommentMemory {
  /** A patch adds the entries that it removes. */
  removed: Snippet[]
  /** Gives the steps that may have been copied from another file. */
  elsewhere(): Snippet[]
}

export function commentedStepsIn(text: string): Snippet[] {
  const body = text.replace(BOM, '')
  const document = parse(body)
  return document.errors.length > 0 ? [] : commentedSteps(body, document)
}

function hooksOf(memory: CommentMemory, body: string, document: Document): Pick<Source, 'recall' | 'keep'> {
  let here: Snippet[] | undefined
  function original(entry: object): Snippet | undefined {
    if (!Array.isArray(entry) || idOf(entry[0]) === undefined) return undefined
    here ??= body.includes('#') ? commentedSteps(body, document) : []
    return findSnippet(here, entry) ?? findSnippet(memory.elsewhere(), entry)
  }
  return {
    keep: (entry, owner, text) => void memory.removed.push({ entry, owner, text }),
    recall(entry, owner) {
      const found = findSnippet(memory.removed, entry, owner) ?? original(entry)
      if (!found || same(found.entry, entry)) return found?.text
      try {
        return patchText(found.text, entry, false).text
      } catch {
        // A step that uses an alias cannot be read apart from its file, so its copy is written afresh.
        return undefined
      }
    },
  }
}

/**
 * A YAML or JSON file that holds `data`, and differs from `text` only where the data does. Reading is nearly all of
 * the work, so pass the `document` of the patch that made `text`, if there is one.
 */
export function* patchInStages(
  text: string,
  data: unknown,
  json: boolean,
  known?: Document,
  memory?: CommentMemory,
): Stages<Patched> {
  const [bom, body] = splitBom(text)
  const document = known ?? (yield* parseInStages(body))
  const before = dataOf(document)
  // A new block would swallow a deeply indented comment under it. Quoted text cannot.
  for (const blocks of [true, false]) {
    yield
    const hooks = blocks && memory && hooksOf(memory, body, document)
    const source: Source = { text: body, json, blocks, splices: [], ...hooks }
    if (!sync(source, document.contents, before, data)) break
    spellOutAliases(source, document)
    const changed = spliced(body, source.splices)
    const reread = yield* parseInStages(changed)
    if (holds(reread, data)) return { text: bom + changed, document: reread }
  }
  throw new Refusal('This change cannot be saved without disturbing the rest of the file. Make it in a text editor.')
}

export function patchText(text: string, data: unknown, json: boolean): Patched {
  return atOnce(patchInStages(text, data, json))
}

/** Turns a file of one workflow into a world that holds it, comments and all. */
export function nestInWorld(text: string, json: boolean): string {
  const [bom, body] = splitBom(text)
  const document = parse(body)
  const root = document.contents
  const flow = isMap(root) && root.flow
  const [start, end] = flow ? [startOf(root), endOf(body, root)] : [lineStart(body, startOf(root)), body.length]
  const unit = json ? jsonIndent(body) : '  '
  const inner = indented(body.slice(start, end), unit + unit)
  const world = flow ? `{\n${unit}"workflows": [\n${unit}${unit}${inner}\n${unit}]\n}` : `workflows:\n  - ${inner}`
  const nested = spliced(body, [{ start, end, text: world }])
  if (holds(parse(nested), { workflows: [dataOf(document)] })) return bom + nested
  throw new Refusal('This file cannot take a second workflow as it is written. Put it under "workflows:" by hand.')
}
