import { type Fault, type KeyPath, suggest } from './fault.ts'
import { buildGraph, type Graph, type Node, writersByPath } from './graph.ts'
import { insideFolder, isWorkflowFile } from './paths.ts'
import { hasItem, isItemPlaceholder, placeholdersIn } from './placeholders.ts'
import { resultFaults } from './result-schema.ts'
import type { Step, Workflow } from './schema.ts'
import { choicesOf } from './step.ts'

type Report = (path: KeyPath, message: string) => void

/** Everything wrong with a workflow whose keys and types are right. */
export function ruleFaults(workflow: Workflow): Fault[] {
  const { graph, faults } = buildGraph(workflow.steps)
  const ordered = faults.length === 0
  const reportFor =
    (...base: KeyPath): Report =>
    (path, message) =>
      faults.push({ path: [...base, ...path], message })

  checkPlaceholders(workflow, undefined, ['instructions'], workflow.instructions, reportFor())
  for (const node of graph.nodes) {
    const report = reportFor('steps', node.index)
    checkTexts(workflow, node.step, report)
    checkOutputs(workflow, node.step, report)
    checkChoices(node.step, report)
    checkSecrets(workflow, node.step, report)
    checkResult(node.step, report)
    if (ordered) checkFields(graph, node, report)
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
  const paths: [KeyPath, string][] = [
    ...step.reads.map((path, index): [KeyPath, string] => [['reads', index], path]),
    ...step.outputs.map(({ path }, index): [KeyPath, string] => [['outputs', index], path]),
  ]
  if (step.type === 'human' && step.page) paths.push([['page'], step.page])
  if (step.forEach?.files) paths.push([['forEach', 'files'], step.forEach.files])
  for (const [key, path] of paths) {
    if (!insideFolder(path)) report(key, `The path "${path}" is outside the working folder. Name a file inside it.`)
    checkPlaceholders(workflow, key[0] === 'forEach' ? undefined : step, key, path, report)
  }
  if ('instructions' in step) checkPlaceholders(workflow, step, ['instructions'], step.instructions, report)
  for (const [index, { when }] of (step.type === 'decision' ? step.choices : []).entries()) {
    checkPlaceholders(workflow, step, ['choices', index, 'when'], when, report)
  }
  if (step.type !== 'workflow') return
  if (!step.file && !step.workflow) report([], `Step "${step.id}" needs a file or a workflow to run.`)
  for (const [name, value] of Object.entries(step.inputs)) {
    checkPlaceholders(workflow, step, ['inputs', name], value, report)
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
    if (step.type === 'decision') report(key, 'A decision only picks a choice, so it cannot have outputs.')
    if (step.type !== 'agent') continue
    const { files } = workflow.access
    if (step.tools?.every((name) => ['read_file', 'list_files', 'search_files'].includes(name))) {
      report(key, `"${path}" cannot be written with the tools that the step lists. Add write_file to them.`)
    } else if (files === 'none' || files === 'read') {
      if (!workflow.access.commands || step.quarantined)
        report(key, `"${path}" cannot be written, because access.files is ${files}.`)
    } else if (isWorkflowFile(path)) report(key, `"${path}" is a workflow file, which agents may not write.`)
  }
}

function checkResult(step: Step, report: Report): void {
  if (step.type !== 'agent' || !step.result) return
  for (const { path, message } of resultFaults(step.result)) report(['result', ...path], message)
}

function checkSecrets({ access }: Workflow, step: Step, report: Report): void {
  for (const [index, name] of (step.type === 'command' ? (step.secrets ?? []) : []).entries()) {
    if (!access.secrets.includes(name))
      report(['secrets', index], `The secret ${name} is not listed in access.secrets.`)
  }
}

function checkChoices(step: Step, report: Report): void {
  const choices = 'choices' in step ? (step.choices ?? []) : []
  if (choices.length === 0) return
  if (step.forEach) report(['forEach'], `Step "${step.id}" has choices, so it cannot have forEach.`)
  if (step.onFailure === 'continue') {
    report(['onFailure'], `Step "${step.id}" has choices, so onFailure cannot be continue: none would be taken.`)
  }
  const seen = new Set<string>()
  for (const [index, { id, max, backTo }] of choices.entries()) {
    if (seen.has(id)) report(['choices', index], `The choice "${id}" is listed twice.`)
    if (max !== undefined && !backTo) report(['choices', index, 'max'], 'max works only on a choice with backTo.')
    seen.add(id)
  }
}

function checkFields(graph: Graph, node: Node, report: Report): void {
  if (node.step.type !== 'human') return
  const seen = new Set<string>()
  for (const [index, { id, type, options, from }] of node.step.fields.entries()) {
    if (seen.has(id)) report(['fields', index], `The field "${id}" is listed twice.`)
    seen.add(id)
    if (type === 'select' && !options?.length) report(['fields', index], `The select field "${id}" needs options.`)
    const source = from === undefined ? undefined : graph.byId.get(from)
    if (from !== undefined && !(source && graph.precedes(source, node))) {
      report(['fields', index, 'from'], `from must name a step that comes before this one, and "${from}" does not.`)
    }
  }
}

/** Two steps on different choices of one chooser never both run in the same pass. */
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
