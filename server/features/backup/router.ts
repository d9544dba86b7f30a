import { spawn } from 'node:child_process'
import { join, parse } from 'node:path'
import * as z from 'zod'
import type { BackupReport, RestoreReport } from '#core/backup/reports.ts'
import { Refusal } from '#core/errors/refusal.ts'
import { count } from '#core/text/format.ts'
import { absolutePath, ofFile } from '../../api/inputs.ts'
import { procedure, router } from '../../api/trpc.ts'
import { installationOf } from '../../system/installation.ts'
import type { Needs } from '../../wiring/feature.ts'
import { inspectBackup } from './inspect.ts'

const PASSPHRASE = 'TUTTI_PASSPHRASE'
/** This exit code is EX_TEMPFAIL. */
const TRY_AGAIN = 75
const withPassphrase = ofFile.extend({ passphrase: z.string().optional() })

type Parts = Needs<'home' | 'root' | 'env' | 'runs'>

/**
 * Runs the command in a process of its own, and returns the report that it sends. The work would stall the server,
 * and a restore goes on after its report, to stop this server and start the next.
 */
function command<Report>({ home, root, env }: Parts, args: string[], passphrase?: string): Promise<Report> {
  const [program, ...first] = installationOf(root).command
  const all = [...first, ...args, ...(passphrase ? ['--passphrase-env', PASSPHRASE] : [])]
  const child = spawn(program, all, {
    cwd: parse(home).root,
    env: { ...env, TUTTI_HOME: home, [PASSPHRASE]: passphrase } as never,
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  })
  let errors = ''
  child.stderr?.setEncoding('utf8').on('data', (text) => {
    errors += text
  })
  return new Promise((resolve, reject) => {
    child.once('message', (report) => resolve(report as Report)).once('error', reject)
    child.once('close', () => reject(new Refusal(errors.trim() || `"tutti ${args[0]}" ended with no answer.`)))
  })
}

export const backupRouter = (parts: Parts) =>
  router({
    /** Writes a new backup into a folder, under a name with the time in it. */
    create: procedure
      .input(z.object({ folder: absolutePath, passphrase: z.string().optional() }))
      .mutation(({ input }) => {
        const time = new Date().toLocaleString('sv').replace(' ', '-').replaceAll(':', '')
        return command<BackupReport>(parts, ['backup', join(input.folder, `tutti-${time}.tar.gz`)], input.passphrase)
      }),

    inspect: procedure.input(ofFile).query(({ input }) => inspectBackup(input.file, parts)),

    /** Refuses while a restore would cut off a run. */
    checkIdle: procedure.query(() => {
      const working = parts.runs.unfinished().filter(({ parked }) => !parked).length
      if (working > 0)
        throw new Refusal(`A restore would interrupt ${count(working, 'run')}. Wait, or stop the work first.`, 'busy')
    }),

    /** Answers once the backup is unpacked and checked. The server then stops, and a new one starts. */
    restore: procedure
      .input(withPassphrase.extend({ moves: z.array(z.tuple([z.string(), absolutePath])) }))
      .mutation(async ({ input: { file, passphrase, moves } }) => {
        const flags = moves.flatMap(([from, to]) => ['--move', `${from}=${to}`])
        const report = await command<RestoreReport>(parts, ['restore', file, '--replace', ...flags], passphrase)
        // systemd ends the command along with this server, and starts a service again only after a failure.
        if (parts.env.INVOCATION_ID) process.exitCode = TRY_AGAIN
        return report
      }),
  })
