import { randomBytes } from 'node:crypto'
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import * as z from 'zod'
import { hashOf } from '../system/hash.ts'
import { openBlobs } from './blobs.ts'
import { collection } from './collections.ts'
import { openEventRows } from './event-rows.ts'
import { checkStore, wipeStore } from './maintenance.ts'
import { readMigrations } from './migrate.ts'
import { openStore } from './store.ts'

const migrations = readMigrations(join(import.meta.dirname, '../../prisma/migrations'))

function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'tutti-store-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  return { folder, file: join(folder, 'tutti.db') }
}

test('under load, a Prisma transaction that rolls back takes no other write with it', async () => {
  const store = openStore(scratch().file, migrations)
  const plain = collection(store, 'plain', z.number)
  const writes = Array.from({ length: 150 }, (_, n) =>
    store.write(async (prisma) => {
      await prisma.document.create({ data: { collection: 'prisma', key: `${n}`, value: '1' } })
      void plain.update(`${n}`, () => n)
      await new Promise(setImmediate)
      if (n % 3 === 0) throw new Error('rolled back')
    }),
  )
  await Promise.allSettled(writes)
  await plain.update('last', () => 0)
  expect(plain.entries()).toHaveLength(151)
  expect(await (await store.read()).document.count({ where: { collection: 'prisma' } })).toBe(100)
  await store.close()
})

test('work that throws is undone alone, and the rest of its tick is stored', async () => {
  const store = openStore(scratch().file, migrations)
  const insert = (key) => store.sql.prepare("INSERT INTO Document VALUES ('c', ?, '1')").run(key)
  const ends = await Promise.allSettled([
    store.commit(() => insert('a')),
    store.commit(() => [insert('b'), insert('a')]),
    store.commit(() => insert('c', z.number)),
  ])
  expect(ends.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled'])
  expect(
    collection(store, 'c', z.number)
      .entries()
      .map(([key]) => key),
  ).toEqual(['a', 'c'])
  await store.close()
})

test('while the database is rewritten, reads are answered, and writes wait and are all stored', async () => {
  const { file } = scratch()
  const store = openStore(file, migrations)
  const parts = { root: join(import.meta.dirname, '../..'), store }
  const texts = collection(store, 'texts', z.string)
  await store.commit(() => {
    for (let n = 0; n < 2000; n++) texts.set(`${n}`, `${n === 7 ? 'PRIVATE' : 'kept'} `.repeat(500))
  })
  await texts.update('7', () => undefined)

  const writes = []
  let [isWiping, waiting, mostWaiting] = [true, 0, 0]
  const wiping = wipeStore(parts, expect.unreachable).finally(() => (isWiping = false))
  while (isWiping) {
    expect(texts.get('8')).toContain('kept')
    mostWaiting = Math.max(mostWaiting, waiting++)
    writes.push(texts.update(`new ${writes.length}`, () => 'new').then(() => waiting--))
    await new Promise(setImmediate)
  }
  await Promise.all([wiping, ...writes])
  expect(mostWaiting, 'turns of the event loop during the rewrite').toBeGreaterThan(5)
  expect(texts.entries()).toHaveLength(1999 + writes.length)
  expect(await checkStore(parts)).toBe('ok')
  await store.close()
  expect(readFileSync(file).includes('PRIVATE')).toBe(false)
})

test('a long text is stored once, comes back whole, and goes with its last owner', async () => {
  const { folder, file } = scratch()
  const store = openStore(file, migrations)
  const blobs = openBlobs(store, join(folder, 'blobs'))
  const rows = openEventRows(store, blobs)
  const text = 'é'.repeat(200_000)
  const event = { seq: 1, time: 0, type: 'agent.told', at: 'a', turn: 0, parts: [{ type: 'text', text }] }
  await store.commit(() => ['one', 'two'].map((run) => rows.writer(run)(event)))
  expect(store.sql.prepare('SELECT count(*) FROM Blob').pluck().get()).toBe(1)
  ;(await store.commit(() => blobs.release('one')))()
  expect(rows.read('two')).toEqual([event])
  ;(await store.commit(() => blobs.release('two')))()
  expect(blobs.get(hashOf(text))).toBeUndefined()
  await store.close()
})

test("small edits of a large file take little space, and outlast the run that made them for another's sake", async () => {
  const { folder, file } = scratch()
  const store = openStore(file, migrations)
  const blobs = openBlobs(store, join(folder, 'blobs'))
  const versions = [randomBytes(200_000)]
  for (let edit = 0; edit < 20; edit++) {
    const [old, at] = [versions[edit], [0, 70_001, 199_000, 300_000][edit % 4]]
    versions.push(Buffer.concat([old.subarray(0, at), randomBytes(1 + edit), old.subarray(at + 9)]))
  }
  const hashes = versions.map((bytes) => hashOf(bytes))
  await store.commit(() =>
    versions.map((bytes, index) => blobs.putFile('one', hashes[index], bytes, hashes[index - 1])),
  )
  const stored = () =>
    readdirSync(join(folder, 'blobs'), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .reduce((sum, { parentPath, name }) => sum + statSync(join(parentPath, name)).size, 0)
  expect(stored()).toBeLessThan(500_000)
  expect(hashes.map((hash) => hashOf(blobs.get(hash)))).toEqual(hashes)
  await store.commit(() => blobs.share('two', hashes[9]))
  ;(await store.commit(() => blobs.release('one')))()
  expect(hashOf(blobs.get(hashes[9]))).toBe(hashes[9])
  ;(await store.commit(() => blobs.release('two')))()
  expect(stored()).toBe(0)
  await store.close()
})

test('events come back the same from any place, across packs and single rows', async () => {
  const { folder, file } = scratch()
  const store = openStore(file, migrations)
  const rows = openEventRows(store, openBlobs(store, join(folder, 'blobs')))
  const textOf = (seq) => `${seq}\t\n\ud800é`.repeat(300)
  const events = Array.from({ length: 300 }, (_, index) => ({
    seq: index + 1,
    type: index === 199 ? 'run.ended' : 'attention',
    text: index % 70 === 0 ? `long ${index}\t\n`.repeat(3000) : textOf(index),
  }))
  await store.commit(() => events.forEach(rows.writer('one')))
  const count = (table) => store.sql.prepare(`SELECT count(*) FROM ${table}`).pluck().get()
  expect([count('EventPack') > 3, count('Event') > 0]).toEqual([true, true])

  for (let after = 0; after <= 300; after++) expect(rows.read('one', after, 3)).toEqual(events.slice(after, after + 3))
  expect(
    [...rows.lines('one')]
      .join('\n')
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toEqual(events)
  expect([rows.lastSeq('one'), rows.mentions('one', 'run.ended'), rows.mentions('one', 'absent')]).toEqual([
    300,
    true,
    false,
  ])
  await store.commit(() => rows.remove('one'))
  expect([count('EventPack'), count('Event'), rows.lastSeq('one')]).toEqual([0, 0, 0])
  await store.close()
})

test('a database is copied before a migration, and a newer one is refused untouched', async () => {
  const { file } = scratch()
  const old = openStore(file, migrations)
  await collection(old, 'c', z.number).update('kept', () => 1)
  await old.close()
  await openStore(file, [...migrations, 'CREATE TABLE Later (id TEXT)']).close()

  const copy = openStore(`${file}.before-${migrations.length + 1}`, migrations)
  expect(collection(copy, 'c', z.number).get('kept')).toBe(1)
  await copy.close()
  const bytes = readFileSync(file)
  expect(() => openStore(file, migrations)).toThrow('newer Tutti')
  expect(readFileSync(file).equals(bytes)).toBe(true)
})
