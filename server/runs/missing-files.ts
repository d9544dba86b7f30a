import { statSync } from 'node:fs'
import { basename, join, sep } from 'node:path'
import { messageOf } from '#core/errors/refusal.ts'
import { type ResolvedWorkflow, stepsOf } from '#core/run/setup.ts'
import { listOf } from '#core/text/format.ts'
import { graphOf, nodeOf } from '#core/workflow/graph.ts'
import { insideFolder } from '#core/workflow/paths.ts'
import { fill, patternOf, placeholdersIn } from '#core/workflow/placeholders.ts'
import { nameOf } from '#core/workflow/step.ts'
import { locate } from '../tools/paths.ts'
import type { Preflight, Problem } from './preflight.ts'

type Entry = ReturnType<typeof stepsOf>[number]

/** A path that depends on the run's id, the item or a nested workflow's inputs is checked only when its step starts. */
function knownPath(path: string, inputs: Record<string, string>, date: string): string | undefined {
  const known = placeholdersIn(path).every(
    (name) => name === 'date' || Object.hasOwn(inputs, name.replace(/^inputs\./, '')),
  )
  return known ? fill(path, { run: '', date, inputs }) : undefined
}

function placed({ folder }: ResolvedWorkflow, path: string): string {
  return join(folder, insideFolder(path) ?? path).replaceAll(sep, '/')
}

/** Finds the files that a step reads and that neither exist nor will be written first, and paths that lead out. */
export function checkFiles(home: string, today: () => string): Preflight {
  return (root, rootInputs, _env, date = today()) => {
    const steps = stepsOf(root)
    const pathIn = ({ resolved }: Entry, path: string): string | undefined =>
      knownPath(path, resolved === root ? rootInputs : {}, date)
    const outputs = steps.flatMap((entry) =>
      entry.step.outputs.map((output) => {
        const path = pathIn(entry, output.path) ?? output.path
        return { entry, path, full: placed(entry.resolved, path) }
      }),
    )
    const templates = outputs.filter(({ path }) => path.includes('{{'))
    const byPath = Map.groupBy(outputs, ({ full }) => full)

    function comesTooLate(writer: Entry, reader: Entry): boolean {
      if (writer.resolved !== reader.resolved) return false
      const graph = graphOf(reader.resolved)
      return writer === reader || graph.precedes(nodeOf(graph, reader.step.id), nodeOf(graph, writer.step.id))
    }

    function readFault(reader: Entry, path: string, absolute: string): string | undefined {
      const full = placed(reader.resolved, path)
      const writers = [...(byPath.get(full) ?? []), ...templates.filter((each) => patternOf(each.full).test(full))]
      if (writers.some(({ entry }) => !comesTooLate(entry, reader))) return undefined
      const stats = statSync(absolute, { throwIfNoEntry: false })
      if (stats) return stats.isFile() ? undefined : `reads ${path}, which is a folder. Name files, or use forEach.`
      const namesakes = outputs.filter((each) => each.full !== full && basename(each.full) === basename(full))
      const hints = namesakes
        .slice(0, 5)
        .map(
          (each) =>
            `"${nameOf(each.entry.step)}" writes ${each.entry.resolved === reader.resolved ? each.path : each.full}`,
        )
      const hint = hints.length > 0 ? ` ${listOf(hints)}: is that the file meant?` : ''
      return `reads ${path}, which is not in ${reader.resolved.folder}, and no earlier step writes it.${hint}`
    }

    return steps.flatMap((entry) => {
      const { step, resolved } = entry
      const place = { folder: resolved.folder, home, attachments: [], workflowFiles: [] }
      return [...step.reads, ...step.outputs.map(({ path }) => path)].flatMap((written, index): Problem[] => {
        const path = pathIn(entry, written)
        if (path === undefined) return []
        let fault: string | undefined
        try {
          const { absolute } = locate(place, path, 'read')
          if (index < step.reads.length) fault = readFault(entry, path, absolute)
        } catch (error) {
          fault = `cannot use ${path}: ${messageOf(error)}`
        }
        return fault
          ? [{ code: 'missing-file', stepId: entry.path, message: `${resolved.file}: step "${nameOf(step)}" ${fault}` }]
          : []
      })
    })
  }
}
