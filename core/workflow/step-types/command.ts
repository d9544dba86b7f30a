import * as z from 'zod'
import { choiceKeys, commonKeys, scalar, secret } from '../keys.ts'
import { resultSchema } from '../result-schema.ts'
import type { StepType } from './step-type.ts'

const schema = z.strictObject({
  ...commonKeys,
  type: z.literal('command'),
  run: scalar.pipe(z.string().min(1)).describe('A shell command. Its standard output is the result.'),
  choices: z
    .array(z.strictObject({ ...choiceKeys, exit: z.int().optional().describe('The exit code that picks it.') }))
    .optional()
    .describe('The ways in which it can end.'),
  secrets: z.array(secret).optional().describe('Secrets from access.secrets that the command gets as variables.'),
  repeatable: z.boolean().default(false).describe('Says that it is safe to run again after a crash, without asking.'),
  timeoutSeconds: z.number().positive().max(604_800).default(600).describe('Its time limit.'),
  result: resultSchema.optional().describe('A JSON Schema. The output is parsed as JSON, and must fit it.'),
  sandbox: z.boolean().optional().describe('With false, it runs outside the sandbox, as git push must.'),
})

export const command = {
  schema,
  label: 'Command',
  hint: 'A shell command, no model',
  blank: { type: 'command', run: 'echo hello' },
  builderLine:
    'A shell command, whose exit code picks a choice. Nothing is filled into "run": it gets TUTTI_INPUT_<NAME>, TUTTI_MESSAGE and TUTTI_ITEM as variables, and the results directly before as JSON, by step id, on standard input. Its result is its output, as JSON if it has "result". It needs no access.commands. It runs in a sandbox, where it can write in the working folder, read ordinary files anywhere but no logins, and reach access.sites. No key narrows that.',
  mermaidShape: ['[', ']'],
  actor: 'program',
  takesSlot: true,
  journals: 'command',
  // Nothing is filled into `run`, so that data can never become part of a command.
  textKeys: [],
  summary: (step) => step.run,
  trust: ({ run, sandbox, secrets = [] }) => ({
    actions: [
      sandbox === false
        ? { key: `run-unsandboxed:${run}`, text: `run \`${run}\` outside the sandbox, with all your rights` }
        : { key: `run:${run}`, text: `run \`${run}\`` },
    ],
    secrets: secrets.map((name) => ({ key: `secret:${name}:${run}`, text: `give the secret ${name} to \`${run}\`` })),
  }),
  accessUsed: (access) => access.env,
  choices: (step) => step.choices ?? [],
  command: (step) => step.run,
  secrets: (step) => step.secrets ?? [],
} satisfies StepType<z.output<typeof schema>>
