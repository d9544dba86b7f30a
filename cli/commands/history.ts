import { resolve } from 'node:path'
import { type Command, Option } from 'commander'
import { connect } from '../connect.ts'
import { example, WHICH_WORKFLOW, wholeNumber } from '../options.ts'
import { plain, printJson, printTable } from '../print.ts'

interface Options {
  workflow?: string
  diff?: number
  restore?: number
  json?: boolean
}

async function history(file: string, options: Options): Promise<void> {
  const server = await connect()
  const ref = { file: resolve(file), workflowId: options.workflow }
  if (options.restore) {
    await server.call('versions.restore', { ...ref, id: options.restore })
    return console.log(`Restored version ${options.restore}. What it replaced is in the history.`)
  }
  if (options.diff) {
    const { text, now } = await server.call('versions.texts', { ...ref, id: options.diff })
    const { createTwoFilesPatch } = await import('diff')
    return console.log(plain(createTwoFilesPatch(`version ${options.diff}`, 'now', text, now)))
  }
  const versions = await server.call('versions.list', ref)
  if (options.json) return printJson(versions)
  if (versions.length === 0) return console.error('No version of this workflow has been run or saved from the window.')
  const rows = versions.map(({ id, seenAt, runId, current }) => [
    `${id}${current ? ' (current)' : ''}`,
    new Date(seenAt).toLocaleString(),
    runId ?? '',
  ])
  printTable([['VERSION', 'SINCE', 'LAST RUN'], ...rows])
}

export function register(program: Command): void {
  program
    .command('history')
    .description('List the versions of a workflow that were run or saved from the window')
    .argument('<file>', 'the workflow file')
    .option(...WHICH_WORKFLOW)
    .option('--diff <version>', 'print how the workflow now differs from a version', wholeNumber)
    .addOption(new Option('--restore <version>', 'go back to a version').argParser(wholeNumber).conflicts('diff'))
    .option('--json', 'print the list as JSON')
    .addHelpText('after', example('tutti history summary.tutti.yaml --diff 3'))
    .action(history)
}
