// Every feature at a usual size and at ten times that, through the built server and each door that offers it.
// Arguments: the names of cases, or none for all. Options: --runs 1 --seed 1 --no-browser, --scale 1 to
// multiply the usual sizes, and --profile FOLDER for a CPU profile of the server at each job of the larger size.
import { mkdirSync } from 'node:fs'
import { resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { build } from '../scripts/build.ts'
import { automation } from './features/cases/automation.ts'
import { conversations } from './features/cases/conversations.ts'
import { editing } from './features/cases/editing.ts'
import { records } from './features/cases/records.ts'
import { steps } from './features/cases/steps.ts'
import { tools } from './features/cases/tools.ts'
import { DOORS } from './features/doors.ts'
import { type Case, playCase, type Sample } from './features/rig.ts'
import { figure, median, printTable, printTargets, type Target } from './support/report.ts'

const CASES: Record<string, Case> = { ...steps, ...tools, ...records, ...editing, ...automation, ...conversations }

const { values, positionals } = parseArgs({
  allowPositionals: true,
  allowNegative: true,
  options: {
    runs: { type: 'string', default: '1' },
    scale: { type: 'string', default: '1' },
    seed: { type: 'string', default: '1' },
    browser: { type: 'boolean', default: true },
    profile: { type: 'string' },
  },
})
const unknown = positionals.find((name) => !(name in CASES))
if (unknown) {
  console.error(`There is no case "${unknown}". Choose from: ${Object.keys(CASES).join(', ')}.`)
  process.exit(2)
}
const options = {
  seed: Number(values.seed),
  browser: values.browser,
  profile: values.profile && resolve(values.profile),
}
if (options.profile) mkdirSync(options.profile, { recursive: true })
await build(options.browser ? undefined : 'server')

const rows: string[][] = []
const ratios: Target[] = []
for (const [name, each] of Object.entries(CASES)) {
  if (positionals.length > 0 && !positionals.includes(name)) continue
  const size = each.usual * Number(values.scale)
  const began = performance.now()
  const [usual, large]: [Sample[], Sample[]] = [[], []]
  for (let run = 0; run < Number(values.runs); run++) {
    // The first play loads and compiles the feature's code, which would flatter the ratio.
    const [, second = [], third = []] = await playCase(each, [size, size, 10 * size], options)
    usual.push(...second)
    large.push(...third)
  }
  for (const [what, all] of Map.groupBy(large, (sample) => sample.what)) {
    const of = (samples: Sample[], door: string, key: 'ms' | 'cpuMs' | 'stallMs'): number =>
      median(samples.filter((one) => one.what === what && one.door === door).map((one) => one[key]))
    const doors = DOORS.filter((door) => all.some((sample) => sample.door === door))
    const most = (measure: (door: string) => number): number => Math.max(...doors.map(measure))
    const ratio = most((door) => of(large, door, 'ms') / of(usual, door, 'ms'))
    const both = (door: string, key: 'ms' | 'cpuMs'): string =>
      [usual, large].map((samples) => Math.round(of(samples, door, key))).join(' → ')
    ratios.push({ what: `${what}: time at ten times the ${each.unit}`, measured: ratio, atMost: 12 })
    rows.push([
      what,
      `${size.toLocaleString('en-US')} ${each.unit}`,
      ...DOORS.map((door) => (doors.includes(door) ? both(door, 'ms') : '')),
      ratio.toFixed(1),
      both(doors.includes('Window') ? 'Window' : (doors[0] ?? ''), 'cpuMs'),
      figure(Math.round(most((door) => of(large, door, 'stallMs')))),
    ])
  }
  console.error(`${name}: ${figure((performance.now() - began) / 1000)} s`)
}

console.log('Milliseconds at the usual size → at ten times that.\n')
printTable(['Feature', 'Usual size', ...DOORS, 'Worst ratio', "Server's CPU", 'Longest stall'], rows)
// The worst, and any other that is over.
printTargets(
  ratios.toSorted((a, b) => b.measured - a.measured).filter((each, at) => at === 0 || each.measured > each.atMost),
)
