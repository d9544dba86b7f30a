// Choosing an agent's memory from 10,000 stored lines, all of them in layers that it may see.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { type Draft, KINDS } from '#core/memory/line.ts'
import { memorySection } from '#core/memory/section.ts'
import { workflowSchema } from '#core/workflow/schema.ts'
import { openMemory } from '#server/features/memory/memory.ts'
import { readMigrations } from '#server/store/migrate.ts'
import { openStore } from '#server/store/store.ts'
import { systemClock } from '#server/system/clock.ts'
import { figure, median, printTable, printTargets } from './support/report.ts'
import { writer } from './support/words.ts'

const LINES = 10_000
const ROUNDS = 300
const CHANGES = 30

const { words } = writer(1)

const folder = mkdtempSync(join(tmpdir(), 'tutti-bench-'))
const store = openStore(join(folder, 'tutti.db'), readMigrations(join(import.meta.dirname, '../prisma/migrations')))
const drafts = Array.from(
  { length: LINES },
  (_, n): Draft => ({
    layer: n % 10 === 0 ? 'you' : n % 10 === 1 ? 'business' : 'context:acme',
    kind: KINDS[n % KINDS.length] ?? 'fact',
    text: words(12),
  }),
)
await openMemory(store, systemClock).lines.save(drafts)

const { recall, lines } = openMemory(store, systemClock)
function timeChoice(): number {
  const data = { context: 'acme', steps: [{ id: 'work', instructions: words(400) }] }
  const [workflow, message] = [{ ...workflowSchema.parse(data), id: 'w', name: 'W' }, words(30)]
  const start = performance.now()
  memorySection(recall.forRun(workflow, message, {}).lines, [])
  return performance.now() - start
}
const times = Array.from({ length: ROUNDS + 1 }, timeChoice)
const afterChange: number[] = []
for (const id of [...lines.all().keys()].slice(0, CHANGES)) {
  await lines.update(id, { text: words(12) })
  afterChange.push(timeChoice())
}
await store.close()
rmSync(folder, { recursive: true })

const [first = 0, ...later] = times
const slow = later.toSorted((a, b) => a - b)[Math.floor(ROUNDS * 0.95)] ?? 0
printTable(
  ['Choice', 'ms'],
  [
    ['The first, which reads and indexes the lines', figure(first)],
    ['95th percentile of the others', figure(slow)],
  ],
)
printTargets([
  { what: "Choosing an agent's memory, median ms", measured: median(later), atMost: 5 },
  { what: 'The first choice after a line has changed, median ms', measured: median(afterChange), atMost: 5 },
])
