// Measures long lists: rows through a code stage and a table, the page of that run, and two stages over uneven items.
import { execFileSync } from 'node:child_process'
import { setTimeout as delay } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import { type Sandbox, sandbox } from '#test/support/harness.ts'
import { build } from '../scripts/build.ts'
import { figure, median, printTable, printTargets, type Target } from './support/report.ts'
import { openWindow } from './support/window.ts'

const { values: options } = parseArgs({
  options: { rows: { type: 'string', default: '100000' }, 'no-page': { type: 'boolean' } },
})
const ROWS = Number(options.rows)
const SAMPLE_MS = 100

/** The memory of the server and of the processes that it has started, in MB. */
function memoryOf(pid: number): number {
  const lines = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,rss=']).toString().trim().split('\n')
  const own = lines
    .map((line) => line.trim().split(/\s+/).map(Number))
    .filter(([id, parent]) => id === pid || parent === pid)
  return own.reduce((sum, [, , kilobytes = 0]) => sum + kilobytes / 1024, 0)
}

const SAVE_ALL = { after: ['total'], with: { path: 'totals.csv', rows: '{{steps.total}}' } }
const SAVE_EACH = { forEach: { from: 'total' }, with: { path: 'totals.csv', rows: ['{{steps.total}}'] } }

async function runRows(
  box: Sandbox,
  rows: number,
  save: object = SAVE_ALL,
): Promise<{ runId: string; ms: number; megabytes: number }> {
  const lines = Array.from({ length: rows }, (_, n) => `${n},Customer ${n},${n % 97},${(n % 1000) / 4}`)
  box.write('orders.csv', `id,customer,quantity,price\n${lines.join('\n')}\n`)
  const file = box.write('rows.tutti.json', {
    steps: [
      {
        id: 'total',
        type: 'code',
        forEach: { rows: 'orders.csv' },
        run: 'return { id: item.id, total: item.quantity * item.price }',
      },
      { id: 'save', type: 'tool', tool: 'write_table', ...save },
    ],
  })
  await box.serve()
  await box.ok('trust', file, '--yes')
  const began = performance.now()
  const { runId } = await box.api.runs.start.mutate({ file })
  const ended = box.ok('status', runId, '--wait').then(() => performance.now() - began)
  let megabytes = 0
  do megabytes = Math.max(megabytes, memoryOf(box.endpoint().pid))
  while (!(await Promise.race([ended, delay(SAMPLE_MS)])))
  if (box.read('totals.csv').trim().split('\n').length !== rows + 1) throw new Error('The table lacks rows.')
  return { runId, ms: await ended, megabytes }
}

/** Each time is that of a new server, so that nothing of the run is in memory. */
async function pageMs(box: Sandbox, runId: string): Promise<number> {
  const times = []
  for (let time = 0; time < 3; time++) {
    await box.ok('quit')
    await box.serve()
    await using window = await openWindow(box)
    times.push(await window.open(`/run?id=${runId}`, '[aria-label="All steps"] button'))
  }
  return median(times)
}

/** The run's time as a multiple of its slowest item's two stages. Waiting for the whole first stage would give 1.8. */
async function unevenStages(): Promise<number> {
  const [SHORT_MS, LONG_MS] = [400, 4000]
  await using box = sandbox()
  await box.provider(async ({ prompt }) => {
    await delay(/Your step: first.*slow-first|Your step: second.*slow-second/s.test(prompt) ? LONG_MS : SHORT_MS)
    return 'Done.'
  })
  for (const name of ['a-slow-first', 'b-slow-second', 'c', 'd', 'e', 'f', 'g', 'h']) box.write(`in/${name}.txt`, 'x')
  const steps = [
    { id: 'first', forEach: { files: 'in/*' } },
    { id: 'second', forEach: { from: 'first' } },
  ]
  const { runId } = await box.api.runs.start.mutate({ file: box.write('uneven.tutti.json', { maxParallel: 4, steps }) })
  await box.ok('status', runId, '--wait')
  const [first, ...rest] = await box.api.runs.events.query({ runId })
  return ((rest.at(-1)?.time ?? Number.NaN) - (first?.time ?? 0)) / (SHORT_MS + LONG_MS)
}

await build(options['no-page'] ? 'server' : 'all')
await using small = sandbox()
await using large = sandbox()
const tenth = await runRows(small, ROWS / 10)
await small.ok('quit')
const whole = await runRows(large, ROWS)
const targets: Target[] = [
  { what: 'Ten times the rows: time', measured: whole.ms / tenth.ms, atMost: 12 },
  { what: 'Memory, in MB', measured: whole.megabytes, atMost: 500 },
]
if (!options['no-page'])
  targets.push({ what: "The run's page, in ms", measured: await pageMs(large, whole.runId), atMost: 1000 })
await large.ok('quit')
await using byRow = sandbox()
const { megabytes: byRowMegabytes } = await runRows(byRow, ROWS, SAVE_EACH)
targets.push({ what: 'Memory with a call for each row, in MB', measured: byRowMegabytes, atMost: 500 })
await byRow.ok('quit')
targets.push({ what: 'Two uneven stages ÷ their critical path', measured: await unevenStages(), atMost: 1.1 })
printTable(
  ['Rows', 'ms', 'MB'],
  [tenth, whole].map(({ ms, megabytes }, index) => [String(index ? ROWS : ROWS / 10), figure(ms), figure(megabytes)]),
)
printTargets(targets)
