import * as z from 'zod'
import { textOf } from '#core/run/message.ts'
import { locate } from '../paths.ts'
import { type AnyTool, defineTool } from '../tool.ts'
import { mayRead, pageInput, readBytes, readEffect } from './shared.ts'

export const readFileTool: AnyTool = defineTool({
  name: 'read_file',
  description: 'Read a text, PDF, Word, PowerPoint, Excel or image file.',
  input: z.object({ path: z.string(), page: pageInput }),
  offered: mayRead,
  effect: (input, context) => readEffect(context, input.path),
  repeatable: true,
  async run({ path, page }, context) {
    const file = locate(context, path, 'read')
    const { parts } = await context.readDocument(readBytes(file), file.relative, page)
    return textOf(parts) === '' ? '[The file is empty.]' : { parts }
  },
})
