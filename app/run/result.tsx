import { FileText } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Outcome } from '#core/run/events.ts'
import { finalSteps, finalText } from '#core/run/result.ts'
import { asText } from '#core/text.ts'
import type { Step } from '#core/workflow/schema.ts'
import { nameOf } from '#core/workflow/step.ts'
import { choiceLabel } from '../live/facts.ts'
import { StepResult } from '../live/value.tsx'
import { Button } from '../ui/button.tsx'
import { CopyButton } from '../ui/copy-button.tsx'
import { baseName } from '../ui/format.ts'
import { Section } from '../ui/section.tsx'
import { usePlace } from './place.ts'
import type { RunProps } from './registry.ts'

const SHOWN = 12

function Said({ step, outcome }: { step: Step; outcome: Outcome }): ReactNode {
  if (outcome.choice === undefined || step.type === 'command')
    return <StepResult step={step} value={outcome.result} className="text-base" />
  return (
    <p className="wrap-anywhere whitespace-pre-wrap text-base">
      {[choiceLabel(step, outcome.choice), outcome.reason].filter(Boolean).join('\n')}
    </p>
  )
}

/** What a completed run's last steps gave, and the files that it wrote. */
export function Result({ run }: RunProps): ReactNode {
  const [, go] = usePlace(run)
  const last = finalSteps(run).flatMap((step) => {
    const outcome = run.steps.get(step.id)?.current?.outcome
    return outcome && asText(outcome.result) ? { step, outcome } : []
  })
  const files = [...run.files.keys()]
  if (last.length + files.length === 0) return null
  return (
    <Section
      title="Result"
      action={last.length > 0 && <CopyButton label="Copy the result" text={() => finalText(run)} />}
    >
      <div className="divide-y rounded-lg border bg-card text-secondary-foreground">
        {last.slice(0, SHOWN).map(({ step, outcome }) => (
          <div key={step.id} className="grid grid-cols-1 gap-1.5 px-5 py-4">
            <h4 className="font-medium text-muted-foreground text-xs">{nameOf(step)}</h4>
            <Said step={step} outcome={outcome} />
          </div>
        ))}
        {last.length > SHOWN && (
          <p className="px-5 py-3 text-muted-foreground">And {last.length - SHOWN} more, under Steps.</p>
        )}
        {files.length > 0 && (
          <div className="flex flex-wrap items-center gap-1.5 px-5 py-3">
            {files.slice(0, SHOWN).map((path) => (
              <Button
                key={path}
                variant="secondary"
                size="sm"
                icon={FileText}
                title={path}
                onClick={() => go({ tab: 'files', path })}
              >
                {baseName(path)}
              </Button>
            ))}
            {files.length > SHOWN && (
              <Button variant="link" size="sm" onClick={() => go({ tab: 'files' })}>
                All {files.length} files
              </Button>
            )}
          </div>
        )}
      </div>
    </Section>
  )
}
