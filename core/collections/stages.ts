/** Long work that may be paused wherever it yields. */
export type Stages<Result> = Generator<void, Result>

export function atOnce<Result>(stages: Stages<Result>): Result {
  for (;;) {
    const { done, value } = stages.next()
    if (done) return value
  }
}

/** Awaits `pause` between the stages. If that throws, the rest of the work is not done. */
export async function withPauses<Result>(stages: Stages<Result>, pause: () => unknown): Promise<Result> {
  for (; ; await pause()) {
    const { done, value } = stages.next()
    if (done) return value
  }
}
