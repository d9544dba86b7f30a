import { McpServer } from '@modelcontextprotocol/server'
import manifest from '../../../package.json' with { type: 'json' }
import { explain } from '../errors.ts'
import type { Parts } from '../parts.ts'
import type { Handler } from '../route.ts'
import { serveMcp } from './serve.ts'
import { mcpTools } from './tools.ts'

function serverFor(parts: Parts): McpServer {
  const server = new McpServer({ name: 'tutti', version: manifest.version })
  for (const { name, description, input, readOnly, run } of mcpTools) {
    const annotations = { readOnlyHint: readOnly === true }
    server.registerTool(name, { description, inputSchema: input, annotations }, async (given, { mcpReq }) => {
      try {
        const value = await run(parts, given, AbortSignal.any([mcpReq.signal, parts.lifetime.leaving]))
        return { content: [{ type: 'text', text: JSON.stringify(value) }], structuredContent: { ...value } }
      } catch (error) {
        return { content: [{ type: 'text', text: explain(error, name, parts.log) }], isError: true }
      }
    })
  }
  return server
}

/** It keeps no sessions: every request shows its token, so a rotated one fails at once. */
export function mcpRoute(parts: Parts): Handler {
  return serveMcp(() => serverFor(parts), 4)
}
