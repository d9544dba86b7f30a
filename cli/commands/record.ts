import { resolve } from 'node:path'
import type { Command } from 'commander'
import { connect } from '../connect.ts'
import { example } from '../options.ts'
import { plain } from '../print.ts'

export function register(program: Command): void {
  program
    .command('record')
    .description('Save a run as a test that replays with no model, and print its path')
    .argument('<run>', "the run's id")
    .option('--out <file>', 'where to write it; default: in tests/ beside the workflow')
    .option('--note <text>', 'a line about the case, kept in the recording')
    .option('--fixture <files...>', "files or folders that are only this case's data, and may change")
    .addHelpText('after', example('tutti record run-4f09c1d27b3e --out tests/refund.recording.yaml'))
    .action(async (runId: string, { out, note, fixture }: { out?: string; note?: string; fixture?: string[] }) => {
      const { file, notes } = await (await connect()).call('recordings.record', {
        runId,
        note,
        fixtures: fixture?.map((path) => resolve(path)),
        out: out && resolve(out),
      })
      for (const each of notes) console.error(plain(each))
      console.log(plain(file))
    })
}
