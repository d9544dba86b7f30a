import { type Fault, type KeyPath, meantAs, noSuchStep } from './fault.ts'
import { follows, sourceOf } from './for-each.ts'
import { buildGraph, type Graph, type Node } from './graph.ts'
import { templatesOf } from './names-read.ts'
import { fileItem, keysOf, placeholdersIn, ROOT_NAMES, TO_KEEP_A_ROW } from './placeholders.ts'
import type { Step, Workflow } from './schema.ts'
import { commandOf, resultSchemaOf } from './step.ts'
import { whyRuledOut } from './value-path.ts'

const BRACES = /(?<!\$)\{\{([^{}\n]{1,200})\}\}/g
const OTHER_NAMES = new Map([
  ['input', 'inputs'],
  ['step', 'steps'],
  ['items', 'item'],
  ['secret', 'secrets'],
  ['triggers', 'trigger'],
])

/** Says why a placeholder that starts with `steps.` can never have a value in this step. */
export function stepReferenceFault(graph: Graph, reader: Node | undefined, name: string): string | undefined {
  const [root, id, ...keys] = keysOf(name)
  if (root !== 'steps') return undefined
  const source = graph.byId.get(String(id))
  if (!source) return noSuchStep(String(id), graph.byId.keys())
  if (!reader) return "The workflow's instructions come before every step."
  if (!graph.precedes(source, reader)) return `"${id}" does not come before "${reader.step.id}". Add it to after.`
  const why = whyRuledOut(resultSchemaOf(source.step), keys)
  return why && `In the result of "${id}", ${why}.`
}

/** The step whose items those of `step` continue, if there is one. */
function followedBy(graph: Graph, step: Step): Step | undefined {
  const source = graph.byId.get(sourceOf(step) ?? '')?.step
  return source && follows(step, source) ? source : undefined
}

function beganAsFile(graph: Graph, step: Step): boolean {
  const source = followedBy(graph, step)
  return source ? beganAsFile(graph, source) : step.forEach?.files !== undefined
}

/** Where items continue those of an earlier step, says why that step's schema has nothing at a placeholder's path. */
export function continuedItemFault(graph: Graph, step: Step, name: string, closed = false): string | undefined {
  const source = followedBy(graph, step)
  if (!source || !('result' in source)) return undefined
  const [root, ...keys] = keysOf(name)
  if (root === 'steps' && keys[0] === source.id) {
    const why = whyRuledOut(source.result, keys.slice(1), { closed })
    return why && `In the result schema of "${source.id}", ${why}.`
  }
  const isFile = beganAsFile(graph, source)
  if (root !== 'item' || (isFile && Object.hasOwn(fileItem('').fields ?? {}, keys[0] ?? ''))) return undefined
  const why = whyRuledOut(source.result, keys, { closed })
  return why && `Here item is the result of "${source.id}", where ${why}.${isFile ? '' : ` ${TO_KEEP_A_ROW}`}`
}

/** Gives advice on braces that are no placeholder, if they seem to be meant as one. */
function adviceOn(inner: string, graph: Graph, { inputs }: Workflow): string | undefined {
  const [, word = '', rest = ''] = /^([\p{L}\p{N}_-]*)(.*)$/su.exec(inner) ?? []
  const root = OTHER_NAMES.get(word.toLowerCase()) ?? ROOT_NAMES.find((name) => name === word.toLowerCase())
  if (root === word) return 'A placeholder is a path and never code. Write other signs in a name as ["Price ($)"].'
  if (root && (rest !== '' || !OTHER_NAMES.has(word))) return `Did you mean {{${root}${rest}}}?`
  if (Object.hasOwn(inputs, inner)) return `Did you mean {{inputs.${inner}}}?`
  if (graph.byId.has(word) && /^[.[]/.test(rest)) return `Did you mean {{steps.${inner}}}?`
  const meant = rest.startsWith('.') && meantAs(word, ['inputs', 'steps', 'trigger'])
  return meant ? `Did you mean "${meant}"?` : undefined
}

/** A schema that does not list a field still allows it, so the placeholder is filled in if the field is there. */
function doubtAbout(graph: Graph, reader: Node | undefined, name: string): string | undefined {
  const ofItem = reader && continuedItemFault(graph, reader.step, name, true)
  if (ofItem) return `{{${name}}} may have no value. ${ofItem}`
  const [root, id, ...keys] = keysOf(name)
  const source = root === 'steps' ? graph.byId.get(String(id))?.step : undefined
  const why = source && whyRuledOut(resultSchemaOf(source), keys, { closed: true })
  return why && `{{${name}}} may have no value. In the result schema of "${id}", ${why}.`
}

/** Finds braces that look like placeholders but will not be filled in. They do not keep a workflow from running. */
export function nearMissesOf(workflow: Workflow): Fault[] {
  const texts = workflow.steps.map(templatesOf)
  const hasBraces = (text = ''): boolean => text.includes('{{')
  const all = [workflow.instructions, ...workflow.steps.map(commandOf), ...texts.flat().map(([, text]) => text)]
  if (!all.some(hasBraces)) return []
  const { graph, faults } = buildGraph(workflow.steps)
  if (faults.length > 0) return []

  function missesIn(path: KeyPath, text: string, node?: Node, isCommand = false): Fault[] {
    const messages = Array.from(text.matchAll(BRACES), ([whole, inner = '']) => {
      const [name] = placeholdersIn(whole)
      const staysText = (advice: string | undefined): string | undefined => advice && `${whole} stays text. ${advice}`
      if (name === undefined) return staysText(adviceOn(inner.trim(), graph, workflow))
      if (isCommand) {
        return staysText('Nothing is filled into a command. It gets values as variables and on standard input.')
      }
      return staysText(stepReferenceFault(graph, node, name)) ?? doubtAbout(graph, node, name)
    })
    return [...new Set(messages)].flatMap((message) => (message ? [{ path, message }] : []))
  }

  return [
    ...missesIn(['instructions'], workflow.instructions ?? ''),
    ...graph.nodes.flatMap((node) => [
      ...(texts[node.index] ?? []).flatMap(([key, text]) => missesIn(['steps', node.index, ...key], text, node)),
      ...missesIn(['steps', node.index, 'run'], commandOf(node.step) ?? '', node, true),
    ]),
  ]
}
