import { secretsNamedIn } from '../access/secrets.ts'
import { type Fault, type KeyPath, suggest } from './fault.ts'
import { buildGraph, type Graph, type Node, writersByPath } from './graph.ts'
import { namesInScript, pathTextsOf } from './names-read.ts'
import { continuedItemFault, stepReferenceFault } from './near-misses.ts'
import { insideFolder } from './paths.ts'
import { hasItem, isItemPlaceholder, placeholdersIn } from './placeholders.ts'
import { resultFaults } from './result-schema.ts'
import type { Step, Workflow } from './schema.ts'
import { asksPerson, choicesOf, secretsOf } from './step.ts'
import { stepTypeOf } from './step-types/table.ts'
import { textsAt } from './texts.ts'

type Report = (path: KeyPath, message: string) => void

/** Finds the faults in a workflow that has already passed its schema. */
export function ruleFaults(workflow: Workflow): Fault[] {
  const { graph, faults } = buildGraph(workflow.steps)
  const ordered = faults.length === 0
  const reportFor =
    (...base: KeyPath): Report =>
    (path, message) =>
      faults.push({ path: [...base, ...path], message })

  checkPlaceholders(workflow, undefined, ['instructions'], workflow.instructions, reportFor())
  if (workflow.access.commands === 'sandboxed' && workflow.access.sandbox === false)
    reportFor('access')(['sandbox'], 'commands: sandboxed needs the sandbox. Use commands: true, or a list.')
  for (const node of graph.nodes) {
    const report = reportFor('steps', node.index)
    checkTexts(workflow, node.step, report)
    checkOutputs(workflow, node.step, report)
    checkChoices(node.step, report)
    checkSecrets(workflow, node.step, report)
    checkResult(node.step, report)
    checkByType(ordered ? graph : undefined, node, report)
    if (ordered) checkArguments(workflow, graph, node, report)
    if (ordered) checkCondition(graph, node, report)
  }
  if (ordered) checkSharedOutputs(graph, reportFor('steps'))
  return faults
}

function checkPlaceholders(
  workflow: Workflow,
  step: Step | undefined,
  path: KeyPath,
  text: string | undefined,
  report: Report,
): void {
  for (const name of placeholdersIn(text ?? '')) {
    const input = name.startsWith('inputs.') ? name.slice('inputs.'.length) : undefined
    if (input && !Object.hasOwn(workflow.inputs, input)) {
      report(path, `{{${name}}} is not declared under inputs.${suggest(input, Object.keys(workflow.inputs))}`)
    }
    if (isItemPlaceholder(name) && !step?.forEach) report(path, `{{${name}}} works only in a step with forEach.`)
  }
}

function checkTexts(workflow: Workflow, step: Step, report: Report): void {
  const { textKeys } = stepTypeOf(step)
  for (const [key, path] of pathTextsOf(step)) {
    if (!insideFolder(path)) report(key, `The path "${path}" is outside the working folder. Name a file inside it.`)
    checkPlaceholders(workflow, key[0] === 'forEach' ? undefined : step, key, path, report)
  }
  for (const [key, text] of textKeys.flatMap((each) => textsAt(step, each))) {
    checkPlaceholders(workflow, step, key, text, report)
  }
}

/** In `with`, a reference that cannot work is refused. In the keys that were released first, it stays text. */
function checkArguments({ access }: Workflow, graph: Graph, node: Node, report: Report): void {
  for (const [key, text] of textsAt(node.step, ['with'])) {
    for (const name of placeholdersIn(text)) {
      const fault = stepReferenceFault(graph, node, name) ?? continuedItemFault(graph, node.step, name)
      if (fault) report(key, `{{${name}}} can have no value. ${fault}`)
    }
    for (const name of secretsNamedIn(text.replaceAll('${{', ''))) {
      if (!access.secrets.includes(name)) report(key, `The secret ${name} is not listed in access.secrets.`)
    }
  }
}

function checkCondition(graph: Graph, node: Node, report: Report): void {
  const { if: condition, forEach } = node.step
  if (condition === undefined) return
  // Strings are blanked, so that their words are not taken for names. One that could be a step's id stays.
  const code = condition.replace(/(['"`])(?:\\.|(?!\1)[^\\])*\1/g, (text) => (/^.[^\s.{]*.$/.test(text) ? text : '0'))
  if (code.includes('{{')) {
    report(['if'], '"if" is JavaScript, so write its values without braces, as in: steps.check.total > 0')
    return
  }
  const { roots, steps } = namesInScript(code)
  if (roots.has('item') && !forEach && !/=>|['"]item['"]/.test(code)) {
    report(['if'], 'item works only in a step with forEach.')
  }
  for (const id of steps === 'all' ? [] : steps) {
    const fault = stepReferenceFault(graph, node, `steps.${id}`)
    const dashed = [...graph.byId.keys()].find((each) => each.includes('-') && code.includes(`steps.${each}`))
    if (fault) report(['if'], dashed ? `In JavaScript, write steps['${dashed}'].` : `"if" reads steps.${id}. ${fault}`)
  }
}

function checkOutputs(workflow: Workflow, step: Step, report: Report): void {
  for (const [index, { path, checks = [] }] of step.outputs.entries()) {
    const names = placeholdersIn(path)
    const key = ['outputs', index]
    if (step.forEach && !hasItem(path)) {
      report(key, `Every item would write "${path}". Put {{item}} or one of its fields in the path.`)
    }
    if (workflow.maxRuns > 1 && !names.includes('run')) {
      report(key, `With maxRuns above 1, runs would overwrite each other's "${path}". Put {{run}} in the path.`)
    }
    if (checks.some((check) => placeholdersIn(check).length > 0)) {
      report([...key, 'checks'], 'Nothing is filled into a check. Use "$TUTTI_OUTPUT" for the path of its file.')
    }
    const fault = stepTypeOf(step).outputFault?.(step, path, workflow.access)
    if (fault) report(key, fault)
  }
}

function checkByType(graph: Graph | undefined, node: Node, report: Report): void {
  const isUpstream =
    graph &&
    ((stepId: string): boolean => {
      const source = graph.byId.get(stepId)
      return source !== undefined && graph.precedes(source, node)
    })
  const referenceFault = graph && ((name: string): string | undefined => stepReferenceFault(graph, node, name))
  const faults = stepTypeOf(node.step).check?.(node.step, { isUpstream, referenceFault }) ?? []
  for (const { path, message } of faults) report(path, message)
}

function checkResult(step: Step, report: Report): void {
  if (!('result' in step) || !step.result) return
  for (const { path, message } of resultFaults(step.result)) report(['result', ...path], message)
}

function checkSecrets({ access }: Workflow, step: Step, report: Report): void {
  for (const [index, name] of secretsOf(step).entries()) {
    if (!access.secrets.includes(name))
      report(['secrets', index], `The secret ${name} is not listed in access.secrets.`)
  }
}

function checkChoices(step: Step, report: Report): void {
  const choices = 'choices' in step ? (step.choices ?? []) : []
  if (choices.length === 0) return
  if (step.forEach && !asksPerson(step)) {
    report(['forEach'], `Step "${step.id}" has choices, so it cannot have forEach.`)
  }
  if (step.onFailure === 'continue') {
    report(['onFailure'], `Step "${step.id}" has choices, so onFailure cannot be continue: none would be taken.`)
  }
  const seen = new Set<string>()
  for (const [index, { id, max, backTo }] of choices.entries()) {
    if (seen.has(id)) report(['choices', index], `The choice "${id}" is listed twice.`)
    if (max !== undefined && !backTo) report(['choices', index, 'max'], 'max works only on a choice with backTo.')
    if (backTo && step.forEach) report(['choices', index, 'backTo'], 'With forEach, a choice cannot have backTo.')
    seen.add(id)
  }
}

/** Whether two steps follow different choices of one step, and so never both run in the same pass. */
export function areAlternatives(graph: Graph, one: Node, other: Node): boolean {
  return graph.nodes.some((chooser) => {
    const choices = choicesOf(chooser.step)
    const toOne = choices.filter(({ id }) => graph.leadsTo(chooser, id, one))
    const toOther = choices.filter(({ id }) => graph.leadsTo(chooser, id, other))
    return toOne.length > 0 && toOther.length > 0 && !toOne.some((choice) => toOther.includes(choice))
  })
}

function checkSharedOutputs(graph: Graph, report: Report): void {
  for (const [path, writers] of writersByPath(graph.nodes)) {
    for (const [position, one] of writers.entries()) {
      const other = writers.find(
        (node, index) =>
          index < position &&
          node !== one &&
          !graph.precedes(one, node) &&
          !graph.precedes(node, one) &&
          !areAlternatives(graph, one, node),
      )
      if (!other) continue
      const both = `"${other.step.id}" and "${one.step.id}" can run at the same time and both write "${path}".`
      report([one.index, 'outputs'], `${both} Put one after the other, or change a path.`)
      break
    }
  }
}
