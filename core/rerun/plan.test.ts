import { describe, expect, test } from 'vitest'
import { fileItem } from '#core/workflow/placeholders.ts'
import {
  done,
  ended,
  failed,
  finished,
  flagged,
  intended,
  listed,
  replied,
  resolved,
  returned,
  runOf,
  setupOf,
  skipped,
  started,
} from '#test/support/journal.ts'
import { planRerun } from './plan.ts'
import { describeStepPlan } from './reuse.ts'

/** A disk that holds these hashes, by path from the working folder. Those in `newer` were written after the run. */
function diskOf(files: Record<string, string> = {}, newer: string[] = []) {
  const hashOf = (absolute) => files[absolute.replace('/work/', '')] ?? null
  return {
    hash: async (absolute) => hashOf(absolute),
    exists: (absolute) => hashOf(absolute) !== null,
    changedSince: (absolute) => hashOf(absolute) === null || newer.includes(absolute.replace('/work/', '')),
    newerIn: async (_, path) => newer.filter((each) => each.startsWith(path)).map((each) => `/work/${each}`),
    find: async () => Object.keys(files).filter((path) => path.endsWith('.txt')),
    entriesIn: () => [],
    lastChangeIn: () => 0,
    skillChangedSince: async () => false,
    memoryChangedSince: () => false,
  }
}

/** Plans a re-run of `parent`. `workflow` is the file as it now stands, and the rest changes the request. */
function plan(parent, { workflow = undefined, disk = diskOf(), ...request } = {}) {
  const team = workflow ? resolved(workflow) : parent.setup.team
  return planRerun(parent, { ...setupOf(team), runId: 'run-2', choice: 'keep', ...request }, disk)
}

/** By step: `keep`, `skip`, or the reason why it runs. */
function actionsOf({ steps }) {
  return Object.fromEntries(steps.map(({ path, action, reason }) => [path, action === 'run' ? reason : action]))
}

const FOLLOWS = 'It comes after a step that runs.'
const chain = (b = {}, a = {}) => [
  { id: 'a', ...a },
  { id: 'b', after: ['a'], ...b },
  { id: 'c', after: ['b'] },
]
const ALL_DONE = [done('a'), done('b'), done('c'), ended()]

describe('a change to the workflow', () => {
  const parent = runOf(chain(), ALL_DONE)

  test.each([
    ['nothing', chain()],
    ['limits and failure handling', chain({ maxTurns: 3, onFailure: 'retry', approve: true })],
    ['the name, budget and layout', { steps: chain(), name: 'New', budgetUsd: 1, layout: { a: [1, 2] } }],
    ['the order in the file', chain().reverse()],
  ])('of %s keeps every step', async (_, workflow) => {
    expect(actionsOf(await plan(parent, { workflow }))).toEqual({ a: 'keep', b: 'keep', c: 'keep' })
  })

  test.each([
    [{ type: 'code', run: 'return 1' }, { cpuSeconds: 60 }],
    [{ type: 'command', run: 'echo 1' }, { timeoutSeconds: 60 }],
  ])('of the time limit of %o keeps it', async (step, limit) => {
    const planned = await plan(runOf(chain(step), ALL_DONE), { workflow: chain({ ...step, ...limit }) })
    expect(actionsOf(planned)).toEqual({ a: 'keep', b: 'keep', c: 'keep' })
  })

  test.each([
    [chain({ instructions: 'Be brief.' }), 'Its definition changed.'],
    [chain({ outputs: ['b.md'] }), 'Its definition changed.'],
    [chain({ model: 'other/model' }), 'Its model changed.'],
    [chain({ after: [] }), 'What comes before it changed.'],
    [chain({}, { handoff: 'files' }), 'What comes before it changed.'],
  ])('at the middle step runs it and what follows (%#)', async (workflow, reason) => {
    expect(actionsOf(await plan(parent, { workflow }))).toEqual({ a: 'keep', b: reason, c: FOLLOWS })
  })

  test.each([
    [{ message: 'Again' }, 'The message changed.'],
    [{ inputs: { who: 'me' } }, 'The inputs changed.'],
    [{ files: [{ name: 'a.pdf', blob: 'one' }] }, 'The attachments changed.'],
    [{ workflow: { steps: chain(), instructions: 'In French.' } }, "The workflow's instructions changed."],
    [{ workflow: { steps: chain(), access: { git: 'read' } } }, "The workflow's access changed."],
    [{ team: resolved(chain(), {}, '/other') }, 'The working folder changed.'],
    [{ disk: { ...diskOf(), memoryChangedSince: () => true } }, 'Its memory changed.'],
  ])('or to the request can run everything (%#)', async (request, reason) => {
    const planned = await plan(parent, request)
    expect([planned.steps.map(({ action }) => action), planned.steps[0].reason]).toEqual([
      ['run', 'run', 'run'],
      reason,
    ])
  })

  test('that adds a step runs only that step', async () => {
    const workflow = [...chain(), { id: 'd', after: ['a'] }]
    expect(actionsOf(await plan(parent, { workflow }))).toEqual({ a: 'keep', b: 'keep', c: 'keep', d: 'It is new.' })
  })

  test('a new day runs only the steps that use the date', async () => {
    const dated = runOf(chain({ instructions: 'Report on {{date}}.' }), ALL_DONE)
    expect(actionsOf(await plan(dated, { date: '2026-03-03' }))).toEqual({
      a: 'keep',
      b: 'The date changed.',
      c: FOLLOWS,
    })
  })
})

test.each([
  [[started('b'), failed('b'), ended('failed')], 'It failed last time.'],
  [[started('b'), failed('b', 'continue'), ...done('c'), ended()], 'It failed last time.'],
  [[started('b'), ended('interrupted')], 'It did not finish last time.'],
  [[ended('stopped')], 'It did not run last time.'],
])('a step without a result runs (%#)', async (events, reason) => {
  expect(actionsOf(await plan(runOf(chain(), [done('a'), events])))).toEqual({ a: 'keep', b: reason, c: FOLLOWS })
})

test('what is kept carries its result and its warnings, and saves what its last attempt cost', async () => {
  const first = [started('a'), replied('a', 5), failed('a', 'retry')]
  const second = [started('a~1'), replied('a~1', 2), flagged('a~1', 'odd'), finished('a~1', { result: 42 })]
  const { savedUsd, keepsakes } = await plan(runOf([{ id: 'a' }], [first, second, ended()]))
  const next = runOf([{ id: 'a' }], keepsakes.a.events)
  expect([savedUsd, next.costUsd, next.attention.map(({ kind }) => kind)]).toEqual([2, 0, ['odd']])
  expect(next.tasks.get('a')).toMatchObject({ outcome: { result: 42 }, kept: { runId: 'run-1', savedUsd: 2 } })
})

describe('from a step', () => {
  test('all before it is kept, and flagged if it has changed', async () => {
    const workflow = chain({}, { instructions: 'Changed.' })
    const planned = await plan(runOf(chain(), ALL_DONE), { workflow, from: 'b' })
    expect(actionsOf(planned)).toEqual({ a: 'keep', b: 'The re-run starts here.', c: FOLLOWS })
    expect(runOf(workflow, planned.keepsakes.a.events).attention).toMatchObject([{ kind: 'kept-stale', stepId: 'a' }])
  })

  test('that does not exist is refused', async () => {
    await expect(plan(runOf(chain(), ALL_DONE), { from: 'nowhere' })).rejects.toThrow('"nowhere"')
  })
})

describe('choices', () => {
  const pick = { id: 'pick', type: 'decision', choices: [{ id: 'l' }, { id: 'r' }] }
  const steps = [pick, { id: 'left', after: ['pick.l'] }, { id: 'right', after: ['pick.r'] }]
  const parent = runOf(steps, [done('pick', { choice: 'l' }), skipped('right'), done('left'), ended()])

  test('a kept choice goes the same way, and a re-run cannot start on the other', async () => {
    expect(actionsOf(await plan(parent))).toEqual({ pick: 'keep', left: 'keep', right: 'skip' })
    await expect(plan(parent, { from: 'right' })).rejects.toThrow('did not take the way to "right"')
  })

  test('a choice that is made again may go either way', async () => {
    expect(actionsOf(await plan(parent, { from: 'pick' }))).toMatchObject({ left: FOLLOWS, right: FOLLOWS })
  })

  test('every pass of a loop is kept', async () => {
    const loop = chain({ type: 'decision', choices: [{ id: 'ok' }, { id: 'redo', backTo: 'a' }] })
    const passes = [
      done('a'),
      done('b', { choice: 'redo', again: ['a', 'b'] }),
      done('a@1'),
      done('b@1', { choice: 'ok' }),
    ]
    const { keepsakes } = await plan(runOf(loop, [...passes, done('c'), ended()]))
    expect(Object.keys(keepsakes)).toEqual(['a', 'b', 'a@1', 'b@1', 'c'])
  })
})

describe('files', () => {
  const steps = chain({ reads: ['mid.md'] }, { reads: ['in.md'], outputs: ['mid.md'] })
  const a = [started('a', { 'in.md': 'in' }), finished('a', { outputs: { 'mid.md': 'mid' } })]
  const parent = runOf(steps, [a, started('b', { 'mid.md': 'mid' }), finished('b'), done('c'), ended()])
  const KEPT = { a: 'keep', b: 'keep' }

  test.each([
    ['nothing changed', {}, 'keep', KEPT, [], []],
    ['an input changed', { 'in.md': 'new' }, 'keep', { a: 'in.md changed.', b: FOLLOWS }, [], []],
    ['an edited output stays', { 'mid.md': 'new' }, 'keep', { a: 'keep', b: 'mid.md changed.' }, ['/work/mid.md'], []],
    ['an edited output is restored', { 'mid.md': 'new' }, 'restore', KEPT, ['/work/mid.md'], [['new', 'mid']]],
    ['a deleted output stays so', { 'mid.md': null }, 'keep', { a: 'A file that it wrote is gone.' }, [], []],
    ['a deleted output is restored', { 'mid.md': null }, 'restore', KEPT, ['/work/mid.md'], [[null, 'mid']]],
  ])('%s', async (_, changes, choice, actions, conflicts, placed) => {
    const planned = await plan(parent, { choice, disk: diskOf({ 'in.md': 'in', 'mid.md': 'mid', ...changes }) })
    expect(actionsOf(planned)).toMatchObject(actions)
    expect([planned.conflicts, planned.placings.map(({ before, after }) => [before, after])]).toEqual([
      conflicts,
      placed,
    ])
  })

  test('what a step that runs again did to a kept file is undone, with no conflict', async () => {
    const both = chain({ outputs: ['x.md'] }, { outputs: ['x.md'] })
    const events = [done('a', { outputs: { 'x.md': 'draft' } }), done('b', { outputs: { 'x.md': 'final' } }), ended()]
    const planned = await plan(runOf(both, events), { from: 'b', disk: diskOf({ 'x.md': 'final' }) })
    expect(planned).toMatchObject({
      conflicts: [],
      placings: [{ path: '/work/x.md', before: 'final', after: 'draft' }],
    })
  })

  test("an output named after its run is copied to the new run's name", async () => {
    const run = runOf([{ id: 'a', outputs: ['{{run}}.md'] }], [done('a', { outputs: { 'run-1.md': 'one' } }), ended()])
    const { placings } = await plan(run, { disk: diskOf({ 'run-1.md': 'one' }) })
    expect(placings).toEqual([{ source: '/work/run-1.md', path: '/work/run-2.md', before: null, after: 'one' }])
  })
})

describe('items', () => {
  const item = (index, path) => [started(`a#${index}`, { [path]: path }), finished(`a#${index}`)]
  const list = { type: 'step.items', at: 'a', items: ['m.txt', 'n.txt'].map(fileItem) }
  const events = [started('a'), list, item(0, 'm.txt'), item(1, 'n.txt'), finished('a'), ended()]
  const parent = runOf([{ id: 'a', forEach: { files: '*.txt' } }], events)

  test.each([
    ['the same files', { 'm.txt': 'm.txt', 'n.txt': 'n.txt' }, 'keep', [2, 2], ['a']],
    ['a new first file', { 'a.txt': 'new', 'm.txt': 'm.txt', 'n.txt': 'n.txt' }, 'run', [2, 3], ['a#1', 'a#2']],
    ['a changed file', { 'm.txt': 'new', 'n.txt': 'n.txt' }, 'run', [1, 2], ['a#1']],
    ['a removed file', { 'n.txt': 'n.txt' }, 'run', [1, 1], ['a#0']],
  ])('with %s', async (_, files, action, [kept, total], addresses) => {
    const { steps, keepsakes } = await plan(parent, { disk: diskOf(files) })
    expect(steps).toMatchObject([{ action, items: { kept, total } }])
    expect(Object.values(keepsakes).map(({ at }) => at)).toEqual(addresses)
  })

  test('of a list that is made again are offered by value, with equal values counted apart', async () => {
    const steps = (instructions) => [
      { id: 'a', instructions },
      { id: 'b', forEach: { from: 'a' } },
    ]
    const run = runOf(steps('Old'), [
      done('a'),
      started('b'),
      listed('b', ['x', 'x']),
      done('b#0'),
      done('b#1'),
      finished('b'),
      ended(),
    ])
    expect(Object.keys((await plan(run, { workflow: steps('New') })).keepsakes)).toEqual(['b#0"x"', 'b#1"x"'])
  })
})

test('inside a nested workflow, only the changed step and what follows run', async () => {
  const team = (b) => resolved([{ id: 'w', type: 'workflow', file: 'w.tutti.yaml' }], { w: resolved(chain(b)) })
  const parent = runOf(team({}), [started('w'), done('w/a'), done('w/b'), done('w/c'), finished('w'), ended()])
  expect(actionsOf(await plan(parent, { team: team({ instructions: 'New' }) }))).toEqual({
    w: 'A step inside it changed.',
    'w/a': 'keep',
    'w/b': 'Its definition changed.',
    'w/c': FOLLOWS,
  })
})

describe("a step's own calls", () => {
  const read = { read: [{ path: 'in/a.md', hash: 'old' }] }

  test.each([
    ['a file that it read is the same', 'read', 'in/a.md', read, { 'in/a.md': 'old' }, [], 'keep'],
    ['a file that it read was saved unchanged', 'read', 'in/a.md', read, { 'in/a.md': 'old' }, ['in/a.md'], 'keep'],
    ['a file that it read changed', 'read', 'in/a.md', read, { 'in/a.md': 'new' }, ['in/a.md'], 'in/a.md changed.'],
    ['a file that it read is gone', 'read', 'in/a.md', read, {}, [], 'in/a.md changed.'],
    ['a file that it missed is still missing', 'read', 'b.md', { isError: true }, {}, [], 'keep'],
    ['a file that it missed has come', 'read', 'b.md', { isError: true }, { 'b.md': 'new' }, ['b.md'], 'b.md changed.'],
    ['a folder that it listed has a new file', 'list', 'in', {}, {}, ['in/b.md'], 'The files in in changed.'],
    ['only another folder has one', 'search', 'in', {}, {}, ['out/b.md'], 'keep'],
    ['its command names a changed file', 'command', 'wc --from=b.md', {}, { 'b.md': 'new' }, ['b.md'], 'b.md changed.'],
    ['its command only writes to that file', 'command', 'date > b.md', {}, { 'b.md': 'new' }, ['b.md'], 'keep'],
  ])('%s', async (_, effect, subject, result, files, newer, expected) => {
    const events = [started('a'), intended('a', effect, subject), returned('a', result), finished('a'), ended()]
    expect(actionsOf(await plan(runOf([{ id: 'a' }], events), { disk: diskOf(files, newer) }))).toEqual({ a: expected })
  })

  test('calls that cannot be checked are named in the plan, also once the step has been kept', async () => {
    const calls = [intended('a', 'mcp', 'crm'), returned('a', {})]
    const first = await plan(runOf([{ id: 'a' }], [started('a'), calls, finished('a'), ended()]))
    const second = await plan(runOf([{ id: 'a' }], [first.keepsakes.a.events, ended()]))
    for (const { steps } of [first, second])
      expect(describeStepPlan(steps[0])).toBe('Not checked again: its MCP calls.')
  })

  test('a command that was cut off runs again, with a warning', async () => {
    const events = [started('a'), intended('a', 'command', 'send', false), ended('interrupted')]
    const { a } = actionsOf(await plan(runOf([{ id: 'a', type: 'command', run: 'send' }], events)))
    expect(a).toBe('Its command was cut off last time, and may have taken effect.')
  })
})
