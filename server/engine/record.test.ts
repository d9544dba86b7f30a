import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { fold } from '#core/run/fold.ts'
import { workflowSchema } from '#core/workflow/schema.ts'
import { giveWay } from '../system/give-way.ts'
import { hasRecord, writeRecord } from './record.ts'

const team = { file: '/w', folder: '/', workflow: workflowSchema.parse({ steps: [{ id: 'a' }] }), nested: {} }
const run = fold('run', [
  { type: 'run.started', setup: { kind: 'workflow', team, files: [] }, seq: 1, time: 0 },
  { type: 'run.ended', status: 'stopped', error: '', seq: 2, time: 0 },
])

/** It begins in a turn that is already long, so that a long record has to give way. */
function begin(length) {
  const folder = mkdtempSync(join(tmpdir(), 'tutti-test-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const journals = {
    seq: 2,
    lines: () => Array.from({ length }, (_, at) => (at % 5 > 2 ? Buffer.alloc(999, 'x') : 'x'.repeat(999))),
    opened() {},
    lastSeq: () => journals.seq,
  }
  while (!giveWay());
  return { folder, journals, rest: writeRecord(folder, run, journals) }
}

test('a short record is written at once', () => {
  const { folder, rest } = begin(10)
  expect([rest, hasRecord(folder)]).toEqual([undefined, true])
})

test('a long record is whole once its promise has resolved', async () => {
  const { folder, rest } = begin(2000)
  expect(hasRecord(folder)).toBe(false)
  await rest
  expect([
    hasRecord(folder),
    readFileSync(join(folder, 'journal.jsonl'), 'utf8') === `${'x'.repeat(999)}\n`.repeat(2000),
  ]).toEqual([true, true])
})

test('a long record gets no result if its run goes on meanwhile', async () => {
  const { folder, journals, rest } = begin(2000)
  journals.seq++
  await rest
  expect(hasRecord(folder)).toBe(false)
})
