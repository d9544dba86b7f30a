import { readFileSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest'
import { ROOT, sandbox } from './harness.ts'

const MB = 2 ** 20
const box = sandbox({ NODE_OPTIONS: '--max-old-space-size=400' })
let pid: number

beforeAll(async () => {
  pid = (await box.serve()).pid
  await box.provider(() => 'Done.')
  await box.ok('api', 'on')
})
afterEach(async () => {
  await box.api.runs.list.query()
  expect(box.endpoint().pid).toBe(pid)
})
afterAll(box.close)

const times = (n: number, line: (n: number) => string) => Array.from({ length: n }, (_, index) => line(index)).join('')
const fileOf = (name: string, bytes: number) => {
  truncateSync(box.write(name, ''), bytes)
  return box.path(name)
}
const start = (name: string, text: string | object, more = {}) =>
  box.api.runs.start.mutate({ file: box.write(name, text), ...more })
const ONE = { steps: [{ id: 'a' }] }
const PARTS = /line \d+: .*more than 750,000 parts/
const DEEP = /line \d+: .*more than 100 levels/
const merges = times(40, (n) => `a${n + 1}: &a${n + 1} { <<: [*a${n}, *a${n}] }\n`)

test.each([
  [
    '200,000 steps',
    () => `steps:\n${times(200_000, (n) => `  - id: step${n}\n    name: The step numbered so\n`)}`,
    PARTS,
  ],
  ['a huge map', () => times(800_000, (n) => `k${n}: 1\n`), PARTS],
  ['a map just small enough to read', () => `steps: []\n${times(100_000, (n) => `k${n}: 1\n`)}`, /Unknown key "k0"/],
  ['deep brackets', () => `steps: ${'['.repeat(9 * MB)}`, DEEP],
  ['deep lists', () => `${'- '.repeat(4.5 * MB)}x`, DEEP],
  ['deep indents', () => times(4000, (n) => `${' '.repeat(n)}a:\n`), DEEP],
  ['a text of three million lines', () => `name: |\n${' x\n'.repeat(3 * MB)}`, PARTS],
  ['an error at every sign', () => `steps: [${','.repeat(700_000)}]`, /not valid YAML/],
  ['two million aliases', () => `a: &a 1\nb: [${'*a, '.repeat(2 * MB)}]`, /10,000 anchors and aliases/],
  ['merges that double', () => `%YAML 1.1\n---\na0: &a0 { x: 1 }\n${merges}`, /aliases .* more than 10 MB/],
  ['one long text in double quotes', () => `steps: "${'x'.repeat(9.9 * MB)}\\q"`, /line 1: .*escape/],
  ['100,000 workflows', () => `workflows: [${'{},'.repeat(100_000)}]`, /"workflows" may have at most 1000/],
])('a workflow file with %s is refused', async (_, make, cause) => {
  const text = make()
  expect(text.length).toBeLessThan(10 * MB)
  await expect(start('hostile.tutti.yaml', text)).rejects.toThrow(cause)
})

test('5,000 steps in nearly 10 MB are read', async () => {
  const instructions = `    instructions: |\n${'      Read the figures, and say in plain words what has changed since.\n'.repeat(26)}`
  const step = (n: number) => `  - id: s${n}\n    name: Step ${n}\n    outputs: [s${n}.md]\n${instructions}`
  await box.ok('check', box.write('large.tutti.yaml', `steps:\n${times(5000, step)}`))
})

const post = async (path: string, key: string, bytes: number) => {
  const accept = 'application/json, text/event-stream'
  const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json', accept }
  const response = await fetch(box.endpoint().url + path, { method: 'POST', headers, body: `"${'x'.repeat(bytes)}"` })
  return `${response.status} ${await response.text()}`
}
const refusal = async (args: string[], stdin?: string) => {
  const { code, stderr } = await box.start(args, { stdin }).done
  expect(code).toBe(2)
  return stderr
}
const thrown = (call: Promise<unknown>) => call.then(() => 'It was accepted.', String)
const ref = () => ({ file: box.write('one.tutti.json', ONE) })
const GB = 1024 * MB

test.each([
  ['a workflow file', () => thrown(box.api.runs.start.mutate({ file: fileOf('big.tutti.yaml', GB) })), /10 MB/],
  ['a package', () => refusal(['import', fileOf('big.tutti-package', GB)]), /25 MB/],
  ['an imported file', () => refusal(['import', fileOf('big.cerevisor', GB)]), /10 MB/],
  ['a recording', () => refusal(['test', fileOf('big.recording.yaml', GB)]), /50 MB/],
  ['a memory import', () => refusal(['memory', 'import', fileOf('big.md', GB)]), /10 MB/],
  ['an attachment', () => thrown(start('a.tutti.json', ONE, { files: [fileOf('big.txt', GB)] })), /50 MB/],
  [
    'the number of attachments',
    () =>
      thrown(start('a.tutti.json', ONE, { files: Array.from({ length: 51 }, (_, n) => box.write(`${n}.txt`, 'x')) })),
    /\b50\b/,
  ],
  [
    'checks',
    () => thrown(start('a.tutti.json', { steps: [{ id: 'a', outputs: [{ path: 'a.md', checks: [...'abcd'] }] }] })),
    /at most 3/,
  ],
  [
    'schedules',
    () => thrown(start('a.tutti.json', { ...ONE, triggers: { schedules: Array(51).fill({ cron: '0 8 * * 1' }) } })),
    /at most 50/,
  ],
  ['pasted MCP text', () => refusal(['mcp', 'add', '--paste', '-'], 'x '.repeat(MB)), /256 kB/],
  ['a secret', () => refusal(['secret', 'set', 'BIG', '--site', 'localhost'], 'x'.repeat(MB)), /64 kB/],
  ['a note', () => thrown(box.api.team.post.mutate({ ...ref(), text: 'x'.repeat(9 * MB) })), /4,?000/],
  [
    'a chat message',
    () => thrown(box.api.team.say.mutate({ ...ref(), stepId: 'a', message: 'x'.repeat(9 * MB) })),
    /100,000/,
  ],
  [
    'the items of a forEach',
    async () => {
      const list = { id: 'list', type: 'command', run: `node -p "JSON.stringify(Array(10001).fill(1))"` }
      const file = box.write('each.tutti.json', { steps: [list, { id: 'a', forEach: { from: 'list' } }] })
      await box.ok('trust', file, '--yes')
      return (await box.tutti('run', file, '--wait')).stderr
    },
    /10,000/,
  ],
  [
    'an upload',
    () =>
      post(
        `/upload?${new URLSearchParams({ ...ref(), workflowId: 'one', name: 'a.txt' })}`,
        box.endpoint().key,
        51 * MB,
      ),
    /^413 .*50 MB/,
  ],
  ['a memory line', () => refusal(['memory', 'add', 'x'.repeat(501), '--about-you']), /500/],
  ['a request', () => post('/trpc/runs.start', box.endpoint().key, 65 * MB), /^413 /],
  [
    'a call to /mcp',
    async () => post('/mcp', /Bearer ([^"]+)/.exec(await box.ok('api', 'config'))?.[1] ?? '', 5 * MB),
    /^413 /,
  ],
])('past the limit on %s, the answer is a refusal', async (_, attempt, cause) => {
  expect(await attempt()).toMatch(cause)
})

test('the table of limits names nothing twice', () => {
  const rows = readFileSync(join(ROOT, 'docs/limits.md'), 'utf8').match(/^\| [^|]+/gm) ?? []
  expect(rows.length).toBeGreaterThan(90)
  expect(rows.filter((row, index) => rows.indexOf(row) !== index)).toEqual([])
})
