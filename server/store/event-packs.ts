import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib'
import { sqlOf } from './connection.ts'
import type { Store } from './store.ts'
import { DamagedRecord } from './stored-json.ts'

/** A row holds an event's JSON, and the places in it whose text is stored as a blob. */
export type Row = [body: string, blobs: string | null]

/**
 * A run's newest events are single rows, so that a commit is small. Older ones are compressed together into packs,
 * where text that repeats between agents takes space only once. The methods that write run inside `Store.commit`.
 */
export interface EventPacks {
  insert(runId: string, seq: number, row: Row): void
  /** Stores a row in a new pack, and moves the run's single rows there too. */
  pack(runId: string, seq: number, row: Row): void
  /** Yields the rows in order. Finish or abandon the iteration within the tick, since it holds the connection. */
  rows(runId: string, afterSeq: number): Iterable<Row>
  /**
   * Yields the rows in groups, and holds the connection for none. A pack that refers to no blob comes as its bytes,
   * which are lines of JSON. The run must not go on meanwhile.
   */
  groups(runId: string): Iterable<Row[] | Buffer>
  lastSeq(runId: string): number
  remove(runId: string): void
}

function unpack(runId: string, bytes: Buffer): Buffer {
  try {
    return brotliDecompressSync(bytes)
  } catch {
    throw new DamagedRecord(`an event of ${runId}`, 'its pack does not decompress')
  }
}

/** JSON contains no raw tab or line end, so both can serve as separators. */
export function packRows(rows: Row[]): Buffer {
  const text = rows.map(([body, blobs]) => (blobs ? `${body}\t${blobs}` : body)).join('\n')
  const params = { [constants.BROTLI_PARAM_QUALITY]: 2, [constants.BROTLI_PARAM_SIZE_HINT]: text.length }
  return brotliCompressSync(text, { params })
}

function rowsIn(unpacked: Buffer): Row[] {
  return unpacked
    .toString()
    .split('\n')
    .map((line) => {
      const [body = '', blobs = null] = line.split('\t')
      return [body, blobs]
    })
}

export function unpackRows(runId: string, bytes: Buffer): Row[] {
  return rowsIn(unpack(runId, bytes))
}

export function openEventPacks(store: Store): EventPacks {
  const sql = sqlOf(store)
  const insert = sql.prepare('INSERT INTO Event VALUES (?, ?, ?, ?)')
  const insertPack = sql.prepare('INSERT INTO EventPack VALUES (?, ?, ?)')
  const singles = sql
    .prepare<[string, number], Row>('SELECT body, blobs FROM Event WHERE runId = ? AND seq > ? ORDER BY seq')
    .raw()
  const packs = sql
    .prepare<[string, number], [lastSeq: number, bytes: Buffer]>(
      'SELECT lastSeq, bytes FROM EventPack WHERE runId = ? AND lastSeq > ? ORDER BY lastSeq',
    )
    .raw()
  const last = sql
    .prepare<{ runId: string }, number>(`SELECT coalesce(
      (SELECT max(seq) FROM Event WHERE runId = @runId), (SELECT max(lastSeq) FROM EventPack WHERE runId = @runId), 0)`)
    .pluck()
  const removeSingles = sql.prepare('DELETE FROM Event WHERE runId = ?')
  const removePacks = sql.prepare('DELETE FROM EventPack WHERE runId = ?')

  return {
    lastSeq: (runId) => last.get({ runId }) ?? 0,
    insert: (runId, seq, row) => void insert.run(runId, seq, ...row),
    pack(runId, seq, row) {
      insertPack.run(runId, seq, packRows([...singles.all(runId, 0), row]))
      removeSingles.run(runId)
    },
    *rows(runId, afterSeq) {
      for (const [seq, bytes] of packs.iterate(runId, afterSeq)) {
        // The last row is event `seq`, so this counts back from the end.
        yield* unpackRows(runId, bytes).slice(afterSeq - seq)
      }
      yield* singles.iterate(runId, afterSeq)
    },
    *groups(runId) {
      for (let pack = packs.get(runId, 0); pack; pack = packs.get(runId, pack[0])) {
        const unpacked = unpack(runId, pack[1])
        yield unpacked.includes('\t') ? rowsIn(unpacked) : unpacked
      }
      yield singles.all(runId, 0)
    },
    remove(runId) {
      removeSingles.run(runId)
      removePacks.run(runId)
    },
  }
}
