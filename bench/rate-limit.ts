// Runs a list against a provider with a rate limit, and measures how much of the limit is used and how often it refuses.
// The limit is 50 requests a minute, with all times divided by 20. Options: --items 200,500,1000
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import { openServices } from '#server/services.ts'
import { allowedIn, type LimitOptions, rateLimit, TOKENS_A_REQUEST } from '#test/support/rate-limit.ts'
import { standIn } from '#test/support/stand-in.ts'
import { figure, printTable, printTargets } from './support/report.ts'

const { values } = parseArgs({ options: { items: { type: 'string', default: '200,500,1000' } } })
const [LIMIT, PERIOD_MS, TICK_MS, REPLY_MS] = [50, 3000, 50, 50]
const AT_ONCE = [8, 50, 100]
const LIMITS = (['bucket', 'fixed', 'sliding'] as const).flatMap((kept) =>
  (['anthropic', 'openai-tokens', 'retry-after'] as const).map(
    (shown): LimitOptions => ({ limit: LIMIT, periodMs: PERIOD_MS, tickMs: TICK_MS, kept, shown }),
  ),
)
const usage = { prompt_tokens: TOKENS_A_REQUEST - 1, completion_tokens: 1 }

const base = mkdtempSync(join(tmpdir(), 'tutti-bench-'))
const env = { HOME: base, PATH: process.env.PATH ?? '' }
const services = await openServices({ home: join(base, 'home'), root: join(import.meta.dirname, '..'), env })

interface Shares {
  unused: number
  refused: number
}

async function measure(limit: LimitOptions, items: number, maxParallel: number): Promise<Shares> {
  const judge = rateLimit(limit)
  const times: number[] = []
  const server = await standIn(({ prompt }) => {
    times.push(Date.now())
    const { isAccepted, headers } = judge(Date.now())
    return isAccepted ? sleep(REPLY_MS, { text: prompt.slice(0, 9), usage, headers }) : { status: 429, headers }
  })
  const name = `${limit.kept}-${limit.shown}-${items}-${maxParallel}`
  const folder = join(base, name)
  mkdirSync(folder)
  writeFileSync(join(folder, 'rows.csv'), ['n', ...Array(items).keys()].join('\n'))
  const steps = [{ id: 'label', type: 'llm', forEach: { rows: 'rows.csv' } }]
  const file = join(folder, 'list.tutti.json')
  writeFileSync(file, JSON.stringify({ model: `${name}/m`, maxParallel, steps }))
  await services.providers.add({ name, kind: 'openai-compatible', baseUrl: server.url })
  const { runId } = await services.starter.start({ file, source: 'cli' })
  await services.engine.until(runId, () => false)
  await server.close()
  const { status, error } = await services.engine.result(runId)
  if (status !== 'completed') throw new Error(`${name}: ${error}`)
  const allowed = allowedIn((times.at(-1) ?? 0) - (times[0] ?? 0), limit)
  return { unused: 100 * (1 - items / allowed), refused: 100 * (1 - items / times.length) }
}

try {
  const rows: Shares[] = []
  for (const items of values.items.split(',').map(Number)) {
    const table = LIMITS.map(({ kept, shown }) => [`${kept}, ${shown}`])
    // Times are divided by 20, so more runs side by side would stand for a computer that stalls for seconds.
    for (const parallel of AT_ONCE) {
      const column = await Promise.all(LIMITS.map((limit) => measure(limit, items, parallel)))
      for (const [at, { unused, refused }] of column.entries())
        table[at]?.push(`${figure(100 - unused)} and ${figure(refused)}`)
      rows.push(...column)
    }
    printTable([`${items} items: used and refused, %`, ...AT_ONCE.map((parallel) => `${parallel} at once`)], table)
  }
  printTargets([
    { what: 'Most of a limit left unused, %', measured: Math.max(...rows.map(({ unused }) => unused)), atMost: 10 },
    { what: 'Most requests refused, %', measured: Math.max(...rows.map(({ refused }) => refused)), atMost: 10 },
  ])
} finally {
  await services.close()
  rmSync(base, { recursive: true, force: true })
}
