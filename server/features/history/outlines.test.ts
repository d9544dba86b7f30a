import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { workflowSchema } from '#core/workflow/schema.ts'
import { openServices } from '#server/services.ts'
import { ROOT, sandbox } from '#test/support/harness.ts'
import { openOutlines } from './outlines.ts'

test('a run of very many events saves its outline as it ends, and the same one is made again from its journal', async () => {
  await using box = sandbox()
  const open = () => openServices({ home: box.home, root: ROOT, env: box.env })
  const workflow = { ...workflowSchema.parse({ steps: [{ id: 'a' }] }), id: 'long', name: 'Long' }
  const team = { file: box.path('long.tutti.yaml'), folder: box.folder, workflow, nested: {} }
  const setup = { kind: 'workflow', team, message: '', inputs: {}, files: [], date: '', source: 'cli' }
  const first = await open()
  const journal = first.journals.create('run-long', setup)
  journal.append({ type: 'step.started', at: 'a', definition: '' })
  for (let call = 0; call < 10_001; call++) {
    journal.append({ type: 'tool.intended', at: 'a', turn: 0, call, name: 'read_file', effect: 'read' })
    journal.append({ type: 'tool.finished', at: 'a', turn: 0, call, result: { parts: [] } })
    if (call % 4000 === 0) await journal.committed()
  }
  journal.append({ type: 'step.finished', at: 'a', outcome: { result: 'Done.' } })
  journal.append({ type: 'run.ended', status: 'completed', error: '' })
  await journal.committed()
  await first.close()
  const file = join(box.home, 'runs/run-long/outline.json')
  expect(existsSync(file)).toBe(true)
  const saved = JSON.parse(readFileSync(file, 'utf8'))

  writeFileSync(file, JSON.stringify({ through: saved.through, events: [], totals: {} }))
  const second = await open()
  await openOutlines({ ...second, home: box.home }).load('run-long')
  await second.close()
  expect(JSON.parse(readFileSync(file, 'utf8'))).toEqual(saved)
  expect(saved.events.length).toBeLessThan(10)
})
