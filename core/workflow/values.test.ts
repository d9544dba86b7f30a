import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { fillSecrets, secretsNamedIn } from '../access/secrets.ts'
import { fillArguments } from '../tools/arguments.ts'
import { applyEdits } from './edits/apply.ts'
import { mermaidOf } from './mermaid.ts'
import { nearMissesOf } from './near-misses.ts'
import { fill } from './placeholders.ts'
import { stepSchema, stepTypeOf } from './step-types/table.ts'
import { validateWorkflow } from './validate.ts'

const valuesWith = (value) => ({
  run: 'r',
  date: 'd',
  inputs: { base: 'https://a.test/v1' },
  item: { value: { 'Full Name': 'Ann', 'Price ($)': 5 } },
  message: { value: 'Hello' },
  trigger: { value: undefined },
  steps: (id) => ({ a: { value }, skipped: { value: undefined } })[id],
})

describe('a placeholder', () => {
  const values = valuesWith({ lines: [{ sku: 'X1' }], none: null })
  test.each([
    ['{{steps.a.lines[0].sku}} {{ steps.a.lines.length }} {{steps.a.none}}', 'X1 1 null'],
    ['{{item.Full Name}} {{item["Price ($)"]}} {{message}}', 'Ann 5 Hello'],
    ['$' + '{{ inputs.base }} {{steps.later.x}} {{item.a | upper}}', undefined],
  ])('%s', (text, filled = text) => expect(fill(text, values)).toBe(filled))

  test.each([
    ['steps.a.lines[2].sku', 'steps.a.lines is a list of 1 value.'],
    ['steps.a.line', 'steps.a has lines and none.'],
    ['steps.a.constructor', 'steps.a has lines and none.'],
    ['steps.skipped.x', 'The step "skipped" did not run.'],
    ['trigger.body', 'No trigger started this run.'],
  ])('%s leads nowhere', (name, why) => {
    expect(() => fill(`{{${name}}}`, values)).toThrow(`{{${name}}} has no value. ${why}`)
  })
})

describe('the arguments of a tool step', () => {
  const filled = (given, value) => fillArguments('web_fetch', given, valuesWith(value))
  const FORM = { 'Content-Type': 'application/x-www-form-urlencoded' }
  test.each([
    [{ body: { n: '{{steps.a}}', s: 'n: {{steps.a}}' } }, 7, { body: { n: 7, s: 'n: 7' } }],
    [{ url: '{{inputs.base}}/{{steps.a}}?q={{steps.a}}' }, 'a/b&c', { url: 'https://a.test/v1/a%2Fb%26c?q=a%2Fb%26c' }],
    [{ url: 'http://{{steps.a}}/x' }, 'a.test:8080', { url: 'http://a.test:8080/x' }],
    [{ body: '{"a": "<{{steps.a}}>", "b": {{steps.a}}}' }, '"\n', { body: '{"a": "<\\"\\n>", "b": "\\"\\n"}' }],
    [{ headers: FORM, body: 'a={{steps.a}}' }, '1&b=2', { headers: FORM, body: 'a=1%26b%3D2' }],
    [{ headers: { a: '{{steps.a}}' } }, 'x\r\nb: 東', { headers: { a: 'x%0D%0Ab: %E6%9D%B1' } }],
    [{ headers: { a: '{{steps.a}}' } }, 7, { headers: { a: '7' } }],
  ])('%j', (given, value, expected) => expect(filled(given, value)).toEqual(expected))

  test('a value cannot climb out of its place in an address', () => {
    expect(() => filled({ url: 'https://a.test/users/{{steps.a}}/x' }, '..')).toThrow('would change the path')
  })

  test('data never names a secret, and arrives as it was', () => {
    const data = fc.string({
      unit: fc.constantFrom('{{', '{', '}}', '!', ' ', 'secrets.K', '{{secrets.K}}', '{{run}}'),
    })
    fc.assert(
      fc.property(data, (value) => {
        const { body } = filled({ body: '{{steps.a}}{{steps.a}} {{secrets.OWN}}' }, value)
        expect(secretsNamedIn(body)).toEqual(['OWN'])
        expect(fillSecrets(body, () => 'key')).toBe(`${value}${value} key`)
      }),
      { seed: 3, numRuns: 1000 },
    )
  })
})

const closed = { type: 'object', properties: { kind: { type: 'string' } }, additionalProperties: false }
const around = (step) => ({
  inputs: { name: {} },
  steps: [
    { id: 'a', result: closed },
    { id: 'my-step' },
    { id: 'b', after: ['a', 'my-step'], ...step },
    { id: 'c', after: ['b'] },
  ],
})
const calling = (given, tool = 'web_fetch') => ({ type: 'tool', tool, with: given })

test.each([
  [calling({ url: '{{steps.z.x}}' }), 'There is no step "z"'],
  [calling({ url: '{{steps.c}}' }), '"c" does not come before "b"'],
  [calling({ url: '{{steps.a.knd}}' }), 'there is no field "knd", only kind'],
  [calling({ url: '{{steps.a.kind.x}}' }), 'the type string has no field "x"'],
  [calling({ url: '{{secrets.K}}' }), 'not listed in access.secrets'],
  [calling({}, '{{inputs.name}}'), 'Nothing is filled into "tool"'],
  [calling({ command: 'ls {{inputs.name}}' }, 'run_command'), 'nothing is filled into a program'],
  [calling({ sql: 'select {{steps.a.kind}}' }, 'db__query'), 'put the value in params'],
  [{ if: '{{steps.a.kind}}' }, 'without braces'],
  [{ if: 'steps.c.ok' }, '"c" does not come before "b"'],
  [{ if: 'steps.my-step' }, "write steps['my-step']"],
  [{ if: 'item.ok' }, 'only in a step with forEach'],
  [{ type: 'llm', outputs: ['x.md', 'y.md'] }, 'only one output'],
])('%j is refused', (step, message) => {
  expect(validateWorkflow(around(step), 'w').faults[0]?.message).toContain(message)
})

test.each([
  [{ instructions: '{{input.name}}' }, 'Did you mean {{inputs.name}}?'],
  [{ instructions: '{{name}}' }, 'Did you mean {{inputs.name}}?'],
  [{ instructions: '{{a.kind}}' }, 'Did you mean {{steps.a.kind}}?'],
  [{ instructions: '{{stpes.a.kind}}' }, 'Did you mean "steps"?'],
  [{ instructions: '{{steps.c}}' }, 'does not come before'],
  [{ instructions: '{{steps.a.knd}}' }, 'no field "knd"'],
  [{ instructions: '{{steps.a.kind | upper}}' }, 'never code'],
  [{ type: 'command', run: 'echo {{inputs.name}}' }, 'Nothing is filled into a command'],
  [{ instructions: '{{steps.a.kind}} {{user.name}} $' + '{{ steps.z.outputs.x }}' }, undefined],
  [{ if: `steps['my-step'] !== 'steps.z {{' && [].some((item) => item)` }, undefined],
])('%j is valid, and its near miss is pointed out', (step, message) => {
  const { workflow, faults } = validateWorkflow(around(step), 'w')
  expect(faults).toEqual([])
  expect(nearMissesOf(workflow).map((each) => each.message)).toEqual(message ? [expect.stringContaining(message)] : [])
})

describe('an item that continues one of an earlier step', () => {
  const open = { ...closed, additionalProperties: undefined }
  const ROWS = { rows: 'a.csv' }
  const chain = (forEach, result, path) => ({
    steps: [
      { id: 'a', type: 'llm', forEach, result },
      { id: 'b', forEach: { from: 'a' }, ...calling({ path }, 'read_file') },
    ],
  })

  test.each([
    [ROWS, closed, '{{item.id}}', /can have no value. Here item is the result of "a".*only kind.*"return item"/],
    [ROWS, closed, '{{steps.a.id}}', /can have no value.*only kind\.$/],
    [ROWS, open, '{{item.id}}', /may have no value. Here item is the result of "a".*"return item"/],
    [ROWS, closed, '{{item.name}}', /no field "name"/],
    [{ files: '*.txt' }, closed, '{{item.id}}', /only kind\.$/],
    [{ files: '*.txt' }, closed, '{{item.name}} {{item.kind}} {{steps.a.kind}} {{item}}', /^$/],
  ])('is checked against its result schema: %j, %j, %s', (forEach, result, path, said) => {
    const { workflow, faults } = validateWorkflow(JSON.parse(JSON.stringify(chain(forEach, result, path))), 'w')
    expect((faults[0] ?? nearMissesOf(workflow)[0])?.message ?? '').toMatch(said)
  })

  test('says how to reach a field that only its row has', () => {
    const values = { ...valuesWith(1), item: { value: { kind: 'x' }, origin: { value: { id: 7 } } } }
    expect(() => fill('{{item.id}}', values)).toThrow(/item has kind\. Here item is the result.*"return item"/)
    expect(() => fill('{{item.other}}', values)).toThrow(/item has kind\.$/)
  })
})

test.each([
  [calling({ url: 'https://a.test/{{trigger.body.id}}' }), []],
  [calling({ url: 'https://{{trigger.body.host}}/x' }), ['the host in "url"']],
  [calling({ path: 'out/{{steps.a.kind}}.md', content: '{{trigger.body}}' }, 'write_file'), ['the path in "path"']],
  [calling({ path: '{{inputs.name}}.md' }, 'write_file'), []],
  [calling({ to: ['{{trigger.body.to}}'], replyTo: '{{trigger.id}}' }, 'mail__send'), ['the recipient in "to"']],
])('trust in %j names what data would pick', (given, picks) => {
  const step = stepSchema.parse({ id: 'a', ...given })
  const [call, ...rest] = stepTypeOf(step).trust(step).actions
  expect(call.text).toContain(`call ${given.tool} with `)
  expect(rest.map(({ text }) => text)).toEqual(picks.map((words) => expect.stringContaining(words)))
})

test('renaming a step keeps what refers to it', () => {
  const reader = {
    ...calling({ url: '{{steps.a.kind}}', body: ['{{steps.a["kind"]}} {{steps.my-step}}'] }),
    if: 'steps.a?.kind && x.steps.a',
  }
  const { data } = applyEdits(around(reader), [{ type: 'renameStep', step: 'a', to: 'look-up' }])
  expect(data.steps[2]).toMatchObject({
    if: "steps['look-up']?.kind && x.steps.a",
    with: { url: '{{steps.look-up.kind}}', body: ['{{steps.look-up.kind}} {{steps.my-step}}'] },
  })
})

test('a flowchart shows a condition', () => {
  expect(mermaidOf(validateWorkflow(around({ if: 'steps.a.kind' }), 'w').workflow)).toContain('"b (if steps.a.kind)"')
})
