import { getHeapStatistics, setFlagsFromString } from 'node:v8'

/** V8 trades memory for speed by default, and a long-lived server never gives that memory back. */
const FLAGS = [
  // The young generation would grow to well over 100 MB, though little of a run outlives its step.
  '--semi-space-growth-factor=1',
  // Optimising the HTTP parser's and Prisma's WebAssembly takes 40 MB, for code that is a tiny part of any request.
  '--no-wasm-dynamic-tiering',
  '--no-wasm-tier-up',
]

/** The old generation would grow fourfold between collections. It may grow by the larger of these. */
const GROWTH_PERCENT = 30
const GROWTH_BYTES = 40 * 2 ** 20

const collections = new FinalizationRegistry<undefined>(limitGrowth)

/** V8 takes only a percentage, so that is worked out again after each full collection. */
function limitGrowth(): void {
  const percent = Math.max(GROWTH_PERCENT, Math.round((100 * GROWTH_BYTES) / getHeapStatistics().used_heap_size))
  setFlagsFromString(`--heap-growing-percent=${percent}`)
  collections.register({}, undefined)
}

export function keepHeapSmall(): void {
  for (const flag of FLAGS) setFlagsFromString(flag)
  limitGrowth()
}

/** Scripts run more than twice as fast once V8 optimises QuickJS, so a server that runs any spends the memory. */
export function optimiseWebAssembly(): void {
  setFlagsFromString('--wasm-dynamic-tiering')
}
