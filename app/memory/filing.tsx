import { Brain } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Field } from '#app/ui/field.tsx'
import { Select, type SelectProps } from '#app/ui/select.tsx'
import { Switch } from '#app/ui/switch.tsx'
import { setOrTell } from '#app/workflow/inspector/fields.tsx'
import { useKey } from '#app/workflow/inspector/scope.ts'
import { Section } from '#app/workflow/inspector/section.tsx'
import { contextId } from '#core/memory/context.ts'
import { NewContextDialog } from './new-context.tsx'
import { useContextOptions } from './queries.ts'

/** No context has a space in its id. */
const NEW = ' new'

function ContextSelect(props: Omit<SelectProps<string>, 'value' | 'onChange' | 'options'>): ReactNode {
  const key = useKey<string>(['context'])
  const value = key.value === undefined ? undefined : contextId(String(key.value))
  const [adding, setAdding] = useState(false)
  return (
    <>
      <Select
        {...props}
        value={value}
        options={[...useContextOptions(value), { value: NEW, label: 'New context…' }]}
        onChange={(id) => (id === NEW ? setAdding(true) : setOrTell(key, id))}
      />
      {adding && <NewContextDialog onMade={(id) => setOrTell(key, id)} onClose={() => setAdding(false)} />}
    </>
  )
}

export function WorkflowMemory(): ReactNode {
  const shared = useKey<boolean>(['sharedMemory'])
  return (
    <Section title="Memory">
      <Field label="Work context" hint="Agents get this context’s memory, and no other’s.">
        <ContextSelect placeholder="Not filed yet" />
      </Field>
      <Field inline label="About you and My business">
        <Switch checked={shared.value !== false} onCheckedChange={(on) => setOrTell(shared, on ? undefined : false)} />
      </Field>
    </Section>
  )
}

export function ContextChip(): ReactNode {
  return (
    <ContextSelect
      variant="ghost"
      icon={Brain}
      aria-label="File under"
      placeholder="File under"
      className="min-w-0 max-w-44 @max-sm:shrink-0 @max-sm:*:not-first:sr-only"
    />
  )
}
