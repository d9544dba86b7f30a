import * as z from 'zod'
import { choiceKeys, commonKeys, scalar, servers } from '../keys.ts'
import { resultSchema } from '../result-schema.ts'
import { NO_EXTRA_TRUST, type StepType } from './step-type.ts'

export const DEFAULT_CPU_SECONDS = 5

const schema = z.strictObject({
  ...commonKeys,
  type: z.literal('code'),
  run: scalar.pipe(z.string().min(1)).describe('The body of an async JavaScript function, which returns the result.'),
  choices: z.array(z.strictObject(choiceKeys)).optional().describe('The code picks one by returning { choice }.'),
  result: resultSchema.optional().describe('A JSON Schema that the result must fit.'),
  mcp: servers.optional().describe('Its MCP servers, in place of those in access.mcp.'),
  cpuSeconds: z
    .number()
    .positive()
    .max(3600)
    .default(DEFAULT_CPU_SECONDS)
    .describe('Its limit on processor time. Waiting for tools does not count.'),
})

/** An MCP tool has `__` in its name. Code that uses `tools` in any way but `tools.name` could be naming one too. */
const MAY_CALL_SERVER = /__|\btools\b(?!\.\w)/

export const code = {
  schema,
  label: 'Code',
  hint: 'JavaScript, no model',
  blank: { type: 'code', run: 'return {}' },
  builderLine:
    '"run" is the body of an async JavaScript function. It gets the values as variables, never as placeholders. It calls await tools.NAME(args), which gives the data or throws, and names a secret in web_fetch or browser as secret(\'NAME\'). It has no import, fetch, setTimeout or Intl. Its result is the JSON that it returns, with choice and reason among its keys if it has choices.',
  mermaidShape: ['[/', '/]'],
  actor: 'program',
  takesSlot: true,
  journals: 'calls',
  textKeys: [],
  scriptKeys: [['run']],
  summary: (step) => step.run,
  trust: () => NO_EXTRA_TRUST,
  accessUsed: (access) => access,
  choices: (step) => step.choices ?? [],
  toolSettings: ({ run, mcp }) => ({ mcp: MAY_CALL_SERVER.test(run) ? mcp : 'none' }),
} satisfies StepType<z.output<typeof schema>>
