// Labels 1,000 tickets against a policy of 5,000 tokens, on a stand-in that bills by each provider's rules for caching
// and batches, beside LangGraph.js and Mastra. Options: --tickets 1000 --no-peers
import { execFile } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { parseArgs, promisify } from 'node:util'
import { OUTSIDE_RULE, outsideText } from '#core/run/outside.ts'
import { openServices } from '#server/services.ts'
import { batchService } from '#test/support/batch-service.ts'
import { installPeers } from './engine/sample.ts'
import { printTable, printTargets } from './support/report.ts'

const { values } = parseArgs({
  allowNegative: true,
  options: { tickets: { type: 'string', default: '1000' }, peers: { type: 'boolean', default: true } },
})
const TICKETS = Number(values.tickets)
const KINDS = ['anthropic', 'openai', 'gemini'] as const
const instructions = 'Label this support ticket as bug, billing or other, by the policy. Answer with the label alone.'
const rules = Array.from({ length: 400 }, (_, at) => `Rule ${at}: a charge is billing, and a crash is a bug.\n`)
const tickets = Array.from({ length: TICKETS }, (_, at) => `I was charged twice in week ${at}.`)

const base = mkdtempSync(join(tmpdir(), 'tutti-bench-'))
const folder = join(base, 'work')
mkdirSync(folder)
writeFileSync(join(folder, 'instructions.txt'), instructions)
const policy = rules.join('').slice(0, 20_000)
writeFileSync(join(folder, 'policy.md'), policy)
const guarded = [OUTSIDE_RULE, 'Today is Mon 2027-01-04.', instructions, outsideText('policy.md', policy)]
writeFileSync(join(folder, 'guarded.txt'), guarded.join('\n\n'))
writeFileSync(join(folder, 'tickets.csv'), ['text', ...tickets, ''].join('\n'))
const env = { HOME: base, PATH: process.env.PATH ?? '' }

type Service = Awaited<ReturnType<typeof batchService>>

/** Each run has a stand-in of its own, so that it starts with an empty cache. */
async function billOf(work: (service: Service) => Promise<unknown>): Promise<number> {
  const service = await batchService(() => 'billing')
  service.latencyMs = 20
  await work(service).finally(service.close)
  if (service.requests.length !== TICKETS) throw new Error(`${service.requests.length} tickets were labelled.`)
  return service.billedUsd
}

async function runTutti(service: Service, kind: (typeof KINDS)[number], batch: boolean): Promise<void> {
  const home = mkdtempSync(join(base, 'home-'))
  const tutti = await openServices({ home, root: join(import.meta.dirname, '..'), env })
  try {
    await tutti.providers.add(service.provider(kind))
    const step = { id: 'label', type: 'llm', forEach: { rows: 'tickets.csv' }, reads: ['policy.md'], instructions }
    const file = join(folder, 'tickets.tutti.json')
    writeFileSync(file, JSON.stringify({ batch, steps: [step] }))
    const { runId } = await tutti.starter.start({ file, source: 'cli' })
    await tutti.engine.until(runId, () => false)
    const { status, error } = await tutti.engine.result(runId)
    if (status !== 'completed') throw new Error(error)
  } finally {
    await tutti.close()
  }
}

function runPeer(service: Service, peer: string, mode: string): Promise<unknown> {
  const { baseUrl, key } = service.provider('anthropic')
  const script = join(import.meta.dirname, 'peers/tickets.ts')
  return promisify(execFile)(process.execPath, [script, peer, mode, baseUrl, key, folder], {
    env: { ...env, MASTRA_TELEMETRY_DISABLED: '1' } as unknown as NodeJS.ProcessEnv,
  })
}

const bills = new Map<string, [number, number, ...number[]]>()
try {
  for (const kind of KINDS) {
    const bill = (batch: boolean): Promise<number> => billOf((service) => runTutti(service, kind, batch))
    bills.set(kind, [await bill(false), await bill(true)])
  }
  if (values.peers) installPeers()
  for (const peer of values.peers ? ['langgraph', 'mastra'] : []) {
    const bill = (mode: string): Promise<number> => billOf((service) => runPeer(service, peer, mode))
    bills.set(peer, [await bill('default'), await bill('tuned'), await bill('guarded')])
  }
} finally {
  rmSync(base, { recursive: true, force: true })
}

const rows = [...bills].map(([name, pair]) => [name, ...pair.map((usd) => usd.toFixed(3))])
printTable(['Tutti, dollars', 'default', 'batch: true'], rows.slice(0, KINDS.length))
if (values.peers) {
  printTable(
    ['Peers on Anthropic, dollars', 'default', 'tuned by hand', 'tuned, with the date and the rule'],
    rows.slice(KINDS.length),
  )
  const [direct = Number.NaN, batched = Number.NaN] = bills.get('anthropic') ?? []
  const best = (column: 0 | 1): number =>
    Math.min(...[...bills.values()].slice(KINDS.length).map((pair) => pair[column]))
  printTargets([
    { what: "The bill ÷ the peers' default", measured: direct / best(0), atMost: 0.2 },
    { what: "The bill ÷ the peers' best", measured: direct / best(1), atMost: 1 },
    { what: "The bill with batches ÷ the peers' best", measured: batched / best(1), atMost: 0.55 },
  ])
}
