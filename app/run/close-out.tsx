import { TriangleAlert } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { taskName } from '#core/run/task-name.ts'
import { attentionLabel } from '../live/facts.ts'
import { Button } from '../ui/button.tsx'
import { usePlace } from './place.ts'
import type { RunProps } from './registry.ts'

const AT_FIRST = 20

/** The reasons not to simply believe a run, by kind. */
export function CloseOut({ run }: RunProps): ReactNode {
  const [, go] = usePlace(run)
  const [shown, setShown] = useState(AT_FIRST)
  if (run.attention.length === 0) return null
  return (
    <aside aria-label="Close-out" className="flex w-92 max-w-2/5 shrink-0 flex-col border-l bg-card">
      <div className="flex h-12 shrink-0 items-center gap-2 border-b px-5">
        <h3 className="shrink-0 font-semibold text-base">Close-out</h3>
        <span className="truncate text-muted-foreground text-xs">Read before you rely on this run</span>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div tabIndex={0} className="min-h-0 flex-1 divide-y overflow-y-auto -outline-offset-2">
        {Array.from(
          Map.groupBy(run.attention, ({ kind }) => kind),
          ([kind, items]) => (
            <div key={kind} className="px-5 py-3.5">
              <h4 className="flex items-center gap-1.5 font-medium text-status-attention text-xs">
                <TriangleAlert />
                {attentionLabel(kind)}
                <span className="font-normal text-muted-foreground">{items.length}</span>
              </h4>
              <ul>
                {items.slice(0, shown).map(({ at, text }, index) => (
                  // biome-ignore lint/suspicious/noArrayIndexKey: an entry has no state of its own
                  <li key={index} className="mt-2">
                    <p className="wrap-anywhere whitespace-pre-line">{text}</p>
                    {at && (
                      <Button variant="link" size="sm" onClick={() => go({ tab: 'conversation', at })}>
                        {taskName(run, at)}
                      </Button>
                    )}
                  </li>
                ))}
              </ul>
              {items.length > shown && (
                <Button variant="link" className="mt-2" onClick={() => setShown(shown + 200)}>
                  Show more
                </Button>
              )}
            </div>
          ),
        )}
      </div>
    </aside>
  )
}
