import { existsSync, globSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { openServices } from '#server/services.ts'
import { ROOT, sandbox } from '#test/support/harness.ts'
import { placeAttachments, readAttachments } from './attachments.ts'

test('a start that is cut short leaves no attachment behind, and a run that began keeps its own', async () => {
  await using box = sandbox()
  const open = () => openServices({ home: box.home, root: ROOT, env: box.env })
  const [kept, cut] = ['kept', 'cut'].map((word) => box.write(`${word}.txt`, `${word}\n`.repeat(100_000)))
  const first = await open()
  const file = box.write('a.tutti.json', { steps: [{ id: 'ask', type: 'human' }] })
  const { runId } = await first.starter.start({ file, files: [kept], source: 'cli' })
  const [attachment] = first.engine.state(runId).setup.files
  const folder = join(box.home, 'runs/run-cut')
  await placeAttachments({ ...first, home: box.home }, 'run-cut', await readAttachments([cut], join(folder, 'files')))
  await first.close()
  const stored = () => globSync('blobs/*/*', { cwd: box.home }).map((path) => path.slice(-attachment.blob.length))
  expect([stored().length, existsSync(folder)]).toEqual([2, true])

  await (await open()).close()
  expect([stored(), existsSync(folder), existsSync(attachment.path)]).toEqual([[attachment.blob], false, true])
})
