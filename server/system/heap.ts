import { getHeapStatistics, setFlagsFromString } from 'node:v8'

/** The old generation would grow fourfold between collections. */
const GROWTH_PERCENT = 30

/** V8 trades memory for speed by default, and a long-lived server never gives that memory back. */
const FLAGS = [
  // The young generation would grow to well over 100 MB, though little of a run outlives its step.
  '--semi-space-growth-factor=1',
  // Little of a new heap is garbage, since it is mostly code that has just been loaded.
  '--heap-growing-percent=100',
  // Optimising the HTTP parser's and Prisma's WebAssembly takes 40 MB, for code that is a tiny part of any request.
  '--no-wasm-dynamic-tiering',
  '--no-wasm-tier-up',
]

export function keepHeapSmall(): void {
  for (const flag of FLAGS) setFlagsFromString(flag)
  collections.register({}, undefined, collections)
}

/** Scripts run more than twice as fast once V8 optimises QuickJS, so a server that runs any spends the memory. */
export function optimiseWebAssembly(): void {
  setFlagsFromString('--wasm-dynamic-tiering')
}

/** These cost about 10 MB for good, and make a long run a sixth faster. */
const EAGER_FLAGS = [
  // A step passes once through hundreds of small functions, which V8 would leave unoptimised for hundreds of steps.
  '--invocation-count-for-maglev=60',
  '--minimum-invocations-after-ic-update=60',
  // The last tier is slow to compile and gains little on such code, so it is kept for what is called most.
  '--invocation-count-for-turbofan=10000',
]
/** A small heap would be collected whole every few dozen steps, so it may grow by this much instead. */
const ROOM_BYTES = 28 * 2 ** 20

let largeJobs = 0
const collections = new FinalizationRegistry<undefined>(setGrowth)

/** V8 takes only a percentage, so that is worked out again after each full collection. */
function setGrowth(): void {
  const room = largeJobs > 0 ? Math.round((100 * ROOM_BYTES) / getHeapStatistics().used_heap_size) : 0
  setFlagsFromString(`--heap-growing-percent=${Math.max(GROWTH_PERCENT, room)}`)
  collections.unregister(collections)
  if (largeJobs > 0) collections.register({}, undefined, collections)
}

/** Spends some memory on speed while a large job goes on. Call the function that it gives once, at the job's end. */
export function favourSpeed(): () => void {
  for (const flag of EAGER_FLAGS) setFlagsFromString(flag)
  largeJobs++
  setGrowth()
  return () => {
    largeJobs--
    setGrowth()
  }
}
