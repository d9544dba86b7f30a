import { Argument, type Command } from 'commander'
import { connect } from '../connect.ts'
import { example, refuseInsideRun } from '../options.ts'
import { printJson } from '../print.ts'

const ACTIONS = ['on', 'cli', 'off', 'rotate', 'config'] as const

const MEANING = {
  on: 'The local API is on: the tutti command and /mcp.',
  cli: 'The local API is set to cli: only the tutti command.',
  off: 'The local API is off: while the window or "tutti serve" runs, the command line cannot start runs.',
}

async function api(action: (typeof ACTIONS)[number] | undefined): Promise<void> {
  if (action) refuseInsideRun(`api ${action}`)
  const server = await connect()
  if (action === 'rotate') {
    await server.call('localApi.rotate', undefined)
    return console.log('The old token no longer works. "tutti api config" prints the new one.')
  }
  if (action && action !== 'config') await server.call('localApi.set', { mode: action })
  const { mode } = await server.call('localApi.get', undefined)
  if (action === 'config') printJson(await server.call('localApi.config', undefined))
  else console.log(MEANING[mode])
  if (action === 'config' && mode !== 'on') console.error('/mcp is shut. To open it: tutti api on')
  if (mode === 'on' && (await server.call('server.info', undefined)).background) {
    console.error('/mcp answers while a server runs. To keep one running: tutti open, or tutti serve')
  }
}

export function register(program: Command): void {
  const what = 'on: /mcp too; cli: only this command; off; rotate: a new token; config: the block for an MCP client'
  program
    .command('api')
    .description('Show or set who may use the local API')
    .addArgument(new Argument('[action]', what).choices(ACTIONS))
    .addHelpText('after', example('tutti api on', 'tutti api config'))
    .action(api)
}
