import type { Placed } from '#core/workflow/key.ts'
import type { Outgoing } from '../../store/generated/client.ts'
import type { Store } from '../../store/store.ts'

const KEPT_MS = 30 * 86_400_000
const LISTED = 100

export type Logged = Omit<Outgoing, 'body' | 'target' | 'chain' | 'status'> & { status: 'pending' | 'sent' | 'failed' }
export type Progress = Pick<Outgoing, 'id' | 'status' | 'attempts' | 'answer' | 'nextAt'>

/** The table of outgoing messages. What writes runs inside `Store.commit`. */
export interface Messages {
  add(message: Outgoing): void
  get(id: string): Outgoing | undefined
  update(progress: Progress): void
  dueTargets(now: number): string[]
  firstDue(target: string, now: number): Outgoing | undefined
  /** When the next one that is not due yet will be. */
  nextAt(now: number): number | undefined
  /** Newest first. */
  list(workflow?: Placed): Logged[]
  forgetRun(runId: string): void
  forgetOld(now: number): void
}

export function openMessages({ sql }: Store): Messages {
  const insert = sql.prepare(`
    INSERT INTO Outgoing (id, target, shown, file, workflowId, name, runId, type, body, chain, status, attempts, answer, at, nextAt)
    VALUES (@id, @target, @shown, @file, @workflowId, @name, @runId, @type, @body, @chain, @status, @attempts, @answer, @at, @nextAt)`)
  const one = sql.prepare<[string], Outgoing>('SELECT * FROM Outgoing WHERE id = ?')
  const update = sql.prepare(
    'UPDATE Outgoing SET status = @status, attempts = @attempts, answer = @answer, nextAt = @nextAt WHERE id = @id',
  )
  const pending = "FROM Outgoing WHERE status = 'pending'"
  const targets = sql.prepare<[number], string>(`SELECT DISTINCT target ${pending} AND nextAt <= ?`).pluck()
  const first = sql.prepare<[string, number], Outgoing>(
    `SELECT * ${pending} AND target = ? AND nextAt <= ? ORDER BY nextAt, rowid LIMIT 1`,
  )
  const next = sql.prepare<[number], number | null>(`SELECT min(nextAt) ${pending} AND nextAt > ?`).pluck()
  const list = sql.prepare<[{ file: string | null; workflowId: string | null }], Logged>(`
    SELECT id, shown, file, workflowId, name, runId, type, status, attempts, answer, at, nextAt FROM Outgoing
    WHERE @file IS NULL OR (file = @file AND workflowId = @workflowId) ORDER BY at DESC, rowid DESC LIMIT ${LISTED}`)
  const ofRun = sql.prepare('DELETE FROM Outgoing WHERE runId = ?')
  const old = sql.prepare("DELETE FROM Outgoing WHERE at < ? AND status != 'pending'")
  return {
    add: (message) => void insert.run(message),
    get: (id) => one.get(id),
    update: (progress) => void update.run(progress),
    dueTargets: (now) => targets.all(now),
    firstDue: (target, now) => first.get(target, now),
    nextAt: (now) => next.get(now) ?? undefined,
    list: (workflow) => list.all(workflow ?? { file: null, workflowId: null }),
    forgetRun: (runId) => void ofRun.run(runId),
    forgetOld: (now) => void old.run(now - KEPT_MS),
  }
}
