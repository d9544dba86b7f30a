// Whole commands and the idle server, beside `node -e ''` and the peers' whole process on one agent.
import { execFile, execFileSync } from 'node:child_process'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { sandbox } from '#test/harness.ts'
import { PEERS, prepareRunners, sample, startModel } from './engine/sample.ts'
import { workflowOf } from './engine/workflow.ts'
import { chain } from './engine/workloads.ts'
import { figure, median, printTable, printTargets } from './support/report.ts'

const ROUNDS = 7
const IDLE_SECONDS = 20
const RUNS = 2000

await prepareRunners(true)
const model = await startModel()
await using box = sandbox()
const file = box.write('one.tutti.yaml', workflowOf(chain(1)))
await box.ok(
  'provider',
  'add',
  'local',
  '--kind',
  'openai-compatible',
  '--base-url',
  `${model.origin}/v1`,
  '--model',
  'stand-in',
)

const samples = new Map<string, number[]>()
const note = (what: string, ms: number): unknown => samples.set(what, [...(samples.get(what) ?? []), ms])
const of = (what: string): number => median(samples.get(what) ?? [])

async function time<T>(what: string, work: () => Promise<T>): Promise<T> {
  const began = performance.now()
  const value = await work()
  note(what, performance.now() - began)
  return value
}

function ready(): Promise<unknown> {
  const { child } = box.start(['serve'])
  return new Promise((resolve) => child.stdout.once('data', resolve))
}

function usage(): { mb: number; cpuSeconds: number } {
  const [rss, cpu = ''] = execFileSync('ps', ['-o', 'rss=,cputime=', '-p', `${box.endpoint().pid}`], {
    encoding: 'utf8',
  })
    .trim()
    .split(/\s+/)
  return { mb: Number(rss) / 1024, cpuSeconds: cpu.split(':').reduce((sum, part) => sum * 60 + Number(part), 0) }
}

for (let round = 0; round < ROUNDS; round++) {
  await box.ok('quit')
  await fetch(`${model.origin}/seen`)
  for (const peer of PEERS) note(peer, (await sample(model.origin, peer, chain(1))).processMs)
  await time("node -e ''", () =>
    promisify(execFile)(process.execPath, ['-e', ''], { env: box.env as NodeJS.ProcessEnv }),
  )
  await time('--version', () => box.ok('--version'))
  await time('run --wait, no server', () => box.ok('run', file, '--wait'))
  await box.ok('quit')
  await time('serve, until ready', ready)
  await box.ok('run', file, '--wait')
  const [runId = ''] = (await time('run --wait, with a server', () => box.ok('run', file, '--wait'))).split('\n')
  await time('status', () => box.ok('status', runId))
}

await box.ok('quit')
await ready()
await sleep(IDLE_SECONDS * 500)
const before = usage()
await sleep(IDLE_SECONDS * 1000)
const idle = usage()

/** The memory after each quarter of the runs. */
const marks: number[] = []
for (let run = 1; run <= RUNS; run++) {
  const { runId } = await box.api.runs.start.mutate({ file })
  while ((await box.api.runs.result.query({ runId })).status === 'running');
  if (run % (RUNS / 4) === 0) marks.push(usage().mb)
}
model.stop()

printTable(
  ['', `ms, median of ${ROUNDS}`],
  [...samples.keys()].map((what) => [what, figure(of(what))]),
)
printTable(
  ['After runs', 'MB'],
  marks.map((mb, index) => [`${((index + 1) * RUNS) / 4}`, figure(mb)]),
)
const [node, peer] = [of("node -e ''"), Math.min(...PEERS.map(of))]
printTargets([
  { what: 'run --wait, no server ÷ best peer', measured: of('run --wait, no server') / peer, atMost: 2 / 3 },
  { what: 'run --wait, with a server ÷ best peer', measured: of('run --wait, with a server') / peer, atMost: 0.25 },
  { what: 'serve ready ÷ node', measured: of('serve, until ready') / node, atMost: 10 },
  { what: '--version ÷ node', measured: of('--version') / node, atMost: 1.5 },
  { what: 'status ÷ node', measured: of('status') / node, atMost: 2.5 },
  { what: 'Idle server, MB', measured: idle.mb, atMost: 130 },
  {
    what: `Idle server, CPU seconds in ${IDLE_SECONDS} s`,
    measured: idle.cpuSeconds - before.cpuSeconds,
    atMost: 0.02,
  },
  { what: `Memory after ${RUNS} runs ÷ after half as many`, measured: (marks[3] ?? 0) / (marks[1] ?? 0), atMost: 1.1 },
])
