// The rules of use_app. test/release/apps.test.ts tries the tool on real dialogs.
import { expect, test } from 'vitest'
import { appGrants } from '#core/access/apps.ts'
import { runsInEval } from '#core/access/in-eval.ts'
import { narrow } from '#core/access/narrow.ts'
import { decide } from '#core/access/permission.ts'
import { workflowSchema } from '#core/workflow/schema.ts'
import { renderOutline } from '../outline.ts'
import { createHolds } from './holds.ts'
import { describeWindows } from './host/describe.ts'
import { showsTutti } from './host/own-window.ts'

const workflow = (apps) => workflowSchema.parse({ access: { apps }, steps: [{ id: 'a' }] })
const effect = (more = {}) => ({ kind: 'app', app: 'notepad.exe', acts: true, what: '', secrets: [], ...more })
const widget = (role, name, more = {}, children = []) => ({
  element: { role, name, value: null, raw: {}, actions: [], enabled: true, ...more },
  children,
})

test.each([
  ['auto', {}, 'ask'],
  ['ask', {}, 'ask'],
  ['hands-free', {}, 'run'],
  ['auto', { acts: false }, 'run'],
  ['ask', { acts: false }, 'ask'],
  ['hands-free', { acts: false, app: 'Notepad++' }, 'deny'],
  ['hands-free', { secrets: ['KEY'] }, 'deny'],
])('under %s, %j gives %s', (approval, more, verdict) => {
  const policy = { access: workflow(['Notepad']).access, approval, guards: () => false, isConfirmed: true }
  expect(decide(effect(more), policy).do).toBe(verdict)
})

test('trust names each app, and quarantine, nesting and evals narrow the tool', () => {
  const { access } = workflow(['Notepad'])
  expect(appGrants({ ...access, secrets: ['KEY'] }, 'agents').map(({ key }) => key)).toEqual([
    'app:notepad',
    'app-secret:KEY:notepad',
  ])
  expect(decide(effect(), { access, approval: 'hands-free', quarantine: { outputs: [] } }).do).toBe('deny')
  expect(narrow(workflow(['a', 'B']), workflow(['b'])).access.apps).toEqual(['B'])
  expect(narrow(workflow(['a']), workflow(undefined)).access.apps).toEqual([])
  expect(runsInEval(effect({ acts: false }), {})).toBe(false)
})

test.each([
  ['chrome', widget('window', '(2) Inbox · Tutti - Google Chrome'), true],
  ['firefox', widget('window', 'News', {}, [widget('tab', 'Tutti')]), true],
  ['Safari', widget('window', 'Loading', {}, [widget('text_field', '', { value: 'localhost:4100/inbox' })]), true],
  ['iTerm2', widget('window', 'zsh', {}, [widget('text_area', '', { value: '$ tutti run a.yaml' })]), true],
  [
    'editor',
    widget('window', 'a', {}, [widget('text_area', 'tutti serve', { raw: { atspi_role: 'terminal' } })]),
    true,
  ],
  ['writer', widget('window', 'Tutti frutti.odt', {}, [widget('text_area', 'tutti at localhost:41000')]), false],
])('whether %s shows Tutti', (app, window, shown) => {
  expect(showsTutti(app, [window], '4100')).toBe(shown)
})

test('a password stays hidden after the app reveals it, and a ref changes with its label', () => {
  const passwords = new Set<string>()
  const look = (raw, label) => {
    const field = widget('text_field', 'PIN', { raw, value: 'hunter2', editable: true })
    const { nodes } = describeWindows([widget('window', 'Login', {}, [field, widget('button', label)])], passwords)
    return renderOutline(nodes, { refOf: (key) => key })
  }
  const [masked, revealed] = [look({ ax_subrole: 'AXSecureTextField' }, 'Save'), look({}, 'Delete')]
  expect(JSON.stringify([masked, revealed])).not.toContain('hunter2')
  expect(masked.elements.map(({ ref }, index) => ref === revealed.elements[index].ref)).toEqual([true, false])
})

test('a field keeps its lines, and the names that GTK 4 makes up are left out', () => {
  const field = widget('text_area', 'GtkSourceView', { value: 'One\n\n  Two', editable: true })
  const controls = [field, widget('button', '= ='), widget('button', 'GtkImage', { description: 'Clear' })]
  const { nodes } = describeWindows(
    [widget('window', 'Notes', {}, [widget('group', 'AdwGizmo', {}, controls)])],
    new Set(),
  )
  const { text, elements } = renderOutline(nodes, { refOf: () => 'e' })
  expect(text.split('\n').slice(1)).toEqual([
    ' textbox [ref=e]: "One\\n\\n  Two"',
    ' button "=" [ref=e]',
    ' button "Clear" [ref=e]',
  ])
  expect(elements[0]).toMatchObject({ name: '', value: 'One\n\n  Two' })
})

test('steps get an app in turn, and two never wait for each other', async () => {
  const holds = createHolds()
  const [one, two, three] = [{}, {}, {}]
  expect([holds.take('a', one), holds.take('a', one), holds.take('b', two)]).toEqual([undefined, undefined, undefined])
  const [stopped, next] = [holds.take('a', three), holds.take('a', two)]
  expect(() => holds.take('b', one)).toThrow('is waiting for an app that this step holds')
  holds.release(three)
  await expect(stopped).rejects.toThrow('ended')
  expect(await Promise.race([next, 'waiting'])).toBe('waiting')
  holds.release(one)
  await next
  expect(holds.take('a', two)).toBeUndefined()
})
