import { diffLines } from 'diff'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { parse, stringify } from 'yaml'
import { applyEdits } from '../edits/apply.ts'
import { setIn } from '../edits/data.ts'
import { nestInWorld, patchText } from './patch.ts'

const FILE = `# The weekly summary
name: 'Weekly summary'   # shown in the rail
inputs:
  customer:
steps:
  # Finds things out
  - id: research
    instructions: |
        Collect the changes.
        Be brief.
    outputs: [notes.md]

  - id: write   # the writer
    after: [research]
    instructions: Write it. # short

  - id: review
    type: human
    after:
      - write
    choices:
      - { id: revise, backTo: write }
      - { id: ship, label: "Send it" }
layout: { research: [0, 0] }
# The end
`

const edited = (text, edits, json = false) =>
  patchText(text, applyEdits(parse(text), edits, { draft: true }).data, json).text
const changes = (before, after) =>
  diffLines(before, after).flatMap(({ added, removed, value }) =>
    added || removed
      ? value
          .replace(/\n$/, '')
          .split('\n')
          .map((line) => (added ? '+' : '-') + line)
      : [],
  )
const set = (step, path, value) => ({ type: 'setField', step, path, value })

describe('one change touches only its own lines', () => {
  test.each([
    [
      set(undefined, ['name'], 'Daily'),
      ["-name: 'Weekly summary'   # shown in the rail", "+name: 'Daily'   # shown in the rail"],
    ],
    [set(undefined, ['budgetUsd'], 2), ['+budgetUsd: 2']],
    [
      set('write', ['instructions'], 'true'),
      ['-    instructions: Write it. # short', '+    instructions: "true" # short'],
    ],
    [
      set('write', ['instructions'], 'a\nb'),
      ['-    instructions: Write it. # short', '+    instructions: |- # short', '+      a', '+      b'],
    ],
    [
      set('research', ['instructions'], 'Collect the changes.\nBe full.\n'),
      ['-        Be brief.', '+        Be full.'],
    ],
    [set('research', ['outputs', 1], 'a, b.md'), ['-    outputs: [notes.md]', '+    outputs: [notes.md, "a, b.md"]']],
    [set('write', ['name'], 'Writer'), ['+    name: Writer']],
    [set('research', ['outputs'], undefined), ['-    outputs: [notes.md]']],
    [
      set('review', ['choices', 0, 'max'], 2),
      ['-      - { id: revise, backTo: write }', '+      - { id: revise, backTo: write, max: 2 }'],
    ],
    [set(undefined, ['inputs', 'customer', 'default'], 'ACME'), ['+    default: ACME']],
    [
      set(undefined, ['layout', 'research'], [8, 16]),
      ['-layout: { research: [0, 0] }', '+layout: { research: [8, 16] }'],
    ],
    [{ type: 'connect', from: 'research', to: 'review' }, ['+      - research']],
    [
      { type: 'addStep', step: { id: 'send', after: ['review.ship'] } },
      ['+', '+  - id: send', '+    after: [review.ship]'],
    ],
  ])('%j', (edit, expected) => {
    expect(changes(FILE, edited(FILE, [edit]))).toEqual(expected)
    const windows = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`
    expect(edited(windows(FILE), [edit])).toBe(windows(edited(FILE, [edit])))
  })
})

test('a rename changes the id and its references, and nothing else', () => {
  expect(edited(FILE, [{ type: 'renameStep', step: 'research', to: 'dig' }])).toBe(FILE.replaceAll('research', 'dig'))
})

test('JSON stays JSON, in its own indentation', () => {
  const text = `${JSON.stringify(parse(FILE), null, '\t')}\n`
  const after = edited(
    text,
    [set('write', ['name'], 'Wri"ter'), { type: 'addStep', step: { id: 'z', after: ['write'] } }],
    true,
  )
  expect(after).toBe(`${JSON.stringify(JSON.parse(after), null, '\t')}\n`)
  expect(changes(text, edited(text, [set('write', ['name'], 'W')], true))).toEqual(['+\t\t\t"name": "W",'])
})

test('changing an anchored value leaves its aliases as they were', () => {
  const text = 'steps:\n  - id: a\n    reads: &files [x.md]\n  - id: b\n    reads: *files\n'
  expect(parse(edited(text, [set('a', ['reads', 1], 'y.md')])).steps.map((step) => step.reads)).toEqual([
    ['x.md', 'y.md'],
    ['x.md'],
  ])
  expect(parse(edited(text, [{ type: 'removeStep', step: 'a' }])).steps).toEqual([{ id: 'b', reads: ['x.md'] }])
  expect(edited(text, [set('b', ['name'], 'B')])).toContain('reads: *files')
})

test('a plain file becomes a world with its comments', () => {
  const world = nestInWorld(FILE, false)
  expect(parse(world)).toEqual({ workflows: [parse(FILE)] })
  expect(world.match(/#.*/g)).toEqual(FILE.match(/#.*/g))
  expect(JSON.parse(nestInWorld('{"steps": []}', true))).toEqual({ workflows: [{ steps: [] }] })
})

describe('for any data', () => {
  const words = fc.constantFrom(
    'a',
    'b c',
    ' ',
    '\n',
    ': ',
    ' #',
    '- ',
    '"',
    "'",
    ',',
    '[',
    '}',
    'é',
    'null',
    '1',
    '\t',
    '*x',
    '$&',
    '---',
  )
  const text = fc.array(words, { maxLength: 4 }).map((parts) => parts.join(''))
  const key = fc.constantFrom('id', 'name', 'k', 'other key', 'x-1')
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(text, fc.integer(), fc.boolean(), fc.constant(null)),
      fc.array(tie('value'), { maxLength: 4 }),
      fc.dictionary(key, tie('value'), { noNullPrototype: true }),
    ),
  }))
  const paths = (data, path = []) =>
    data && typeof data === 'object'
      ? [...Object.keys(data), Array.isArray(data) ? data.length : 'new'].flatMap((each) => {
          const next = [...path, Array.isArray(data) ? Number(each) : each]
          return [next, ...paths(data[each], next)]
        })
      : []
  const formats = {
    block: (data) => `# top\n${stringify(data, { lineWidth: 0 })}# end\n`,
    compact: (data) => stringify(data, { indentSeq: false, indent: 4, nullStr: '', blockQuote: false, lineWidth: 0 }),
    flow: (data) =>
      stringify(data, {
        collectionStyle: 'flow',
        lineWidth: 40,
        defaultStringType: 'QUOTE_DOUBLE',
        doubleQuotedAsJSON: true,
      }),
    crlf: (data) => stringify(data, { lineWidth: 0 }).replaceAll('\n', '\r\n'),
    json: (data) => JSON.stringify(data, null, 2),
    minified: (data) => JSON.stringify(data),
  }
  test.each(Object.keys(formats))('the patched %s text holds the new data', async (format) => {
    const json = format === 'json' || format === 'minified'
    const steps = fc.array(fc.tuple(fc.nat(), fc.option(value, { nil: undefined, freq: 3 })), {
      minLength: 1,
      maxLength: 4,
    })
    await fc.assert(
      fc.property(value, value, steps, (one, two, steps) => {
        const before = formats[format]({ one, keep: 1, two })
        let data = parse(before)
        for (const [pick, next] of steps) {
          const places = paths(data).filter(([first]) => first !== 'keep')
          data = setIn(data, places[pick % places.length], next)
        }
        const after = patchText(before, data, json).text
        expect((json ? JSON.parse : parse)(after)).toEqual(data)
        if (format === 'block') expect(after).toMatch(/^# top\n.*# end\n$/s)
        if (format === 'crlf') expect(after).not.toMatch(/(?<!\r)\n/)
      }),
      { seed: 7, numRuns: 200 },
    )
  })
})
