import { McpServer } from '@modelcontextprotocol/server'
import manifest from '../../../package.json' with { type: 'json' }
import type { Log } from '../../system/log.ts'
import { explain } from '../errors.ts'
import type { RedactInput } from '../incoming-text.ts'
import type { Lifetime } from '../lifetime.ts'
import type { Handler } from '../route.ts'
import { toolResultOf } from './long-results.ts'
import { serveMcp } from './serve.ts'
import type { McpTool } from './tool.ts'

function serverFor(
  tools: McpTool[],
  lifetime: Lifetime,
  redactInput: RedactInput,
  log: Log,
  request?: Request,
): McpServer {
  const server = new McpServer({ name: 'tutti', version: manifest.version })
  for (const { name, description, input, readOnly, run } of tools) {
    const annotations = { readOnlyHint: readOnly === true }
    server.registerTool(name, { description, inputSchema: input, annotations }, async (given, { mcpReq }) => {
      try {
        const value = await run(await redactInput(given), AbortSignal.any([mcpReq.signal, lifetime.leaving]))
        return toolResultOf(value, request)
      } catch (error) {
        return { content: [{ type: 'text', text: explain(error, name, log) }], isError: true }
      }
    })
  }
  return server
}

/** The route keeps no sessions. Every request carries its token, so a rotated token fails at once. */
export function mcpRoute(
  tools: () => Promise<McpTool[]>,
  lifetime: Lifetime,
  redactInput: RedactInput,
  log: Log,
): Handler {
  return serveMcp(async ({ requestInfo }) => serverFor(await tools(), lifetime, redactInput, log, requestInfo), 4)
}
