import { expect, test } from 'vitest'
import { describeEstimate } from './estimate.ts'

test('an estimate says when a step asks for a batch that its provider does not have', () => {
  const step = { path: 'label', name: 'label', tasks: 200, usd: 1, batchUsd: null, isBatched: true }
  const refusal = '"label" cannot run in a batch, because its provider has no batch API.'
  expect(describeEstimate([step]).notes).toContain(refusal)
  expect(describeEstimate([{ ...step, batchUsd: 0.5 }]).notes).not.toContain(refusal)
  expect(describeEstimate([{ ...step, isBatched: false }]).notes).not.toContain(refusal)
})
