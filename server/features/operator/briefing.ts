import { stringify } from 'yaml'
import type { OperatorSettings } from '#core/operator/schema.ts'
import { outsideText } from '#core/run/outside.ts'
import { dollars } from '#core/text/format.ts'
import type { Check } from './checks.ts'
import type { Proposal } from './proposals.ts'
import type { Survey } from './survey.ts'

export function asOutside(source: string, value: unknown): string {
  return outsideText(source, stringify(value, { lineWidth: 0, aliasDuplicateObjects: false }))
}

interface Facts {
  settings: OperatorSettings
  survey: Survey
  /** Newest first. */
  earlier: Check[]
  proposals: Proposal[]
  leftUsd: number
  now: number
}

/** A check's first message. Everything but the goals and the figures is marked as outside content. */
export function briefingOf({ settings, survey, earlier, proposals, leftUsd, now }: Facts): string {
  const { format: timeOf } = new Intl.DateTimeFormat('en-GB', { dateStyle: 'full', timeStyle: 'short' })
  const lastAt = earlier.find(({ status }) => status === 'completed')?.at ?? 0
  const workflows = survey.workflows.map(({ runs, ...workflow }) => ({
    ...workflow,
    runs: runs.map(({ startedAt, endedAt, error, ...run }) => ({
      ...run,
      new: (endedAt ?? startedAt) >= lastAt || undefined,
      started: timeOf(startedAt),
      error: error || undefined,
    })),
  }))
  const checks = earlier.map(({ at, summary, error, actions }) => ({
    at: timeOf(at),
    summary: summary || error,
    actions: actions.map(({ kind, workflowId, result }) => ({ kind, workflowId, result })),
  }))
  const proposed = proposals.map(({ workflowId, title, state }) => ({ workflowId, title, state }))
  return [
    `# The person's goals\n\n${settings.goals}`,
    `# Now\n\nIt is ${timeOf(now)}. Of today's cap of ${dollars(settings.capUsd)}, ${dollars(leftUsd)} is left.`,
    `# The workflows\n\n${asOutside('workflows and runs', workflows)}`,
    `# Your earlier checks and proposals\n\n${asOutside('earlier checks', { checks, proposed })}`,
  ].join('\n\n')
}
