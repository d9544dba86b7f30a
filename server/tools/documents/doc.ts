// The library reads the lists, tables and notes of a `.doc` file. It gives deleted, hidden and raised words as ordinary
// text, and leaves out comments, text boxes and headers. A mark cannot be put into the file, where much is found by
// counting characters. So each such character is swapped for a private one, which is swapped back afterwards.
import { Refusal } from '#core/errors/refusal.ts'
import type { DocFile, Story } from './doc-file.ts'
import { marked, type RunLook } from './run-look.ts'

const [FIRST_PRIVATE, LAST_PRIVATE] = [0xe000, 0xf8ff]
const PRIVATE = /[\ue000-\uf8ff]+/g
const [COMMENT, CELL_END, FIELD_START, FIELD_RESULT, FIELD_END] = ['\x05', '\x07', '\x13', '\x14', '\x15']
/** What the other control characters stand for, in the stories that the library leaves out. */
const SIGNS: Record<string, string> = { '\r': '\n', '\v': '\n', '\t': '\t', '\x1e': '-', [CELL_END]: ' | ' }

interface Letter {
  text: string
  look?: RunLook
}

const keyOf = ({ isStruck, isHidden, script }: RunLook = {}): string =>
  `${isStruck ? '~' : ''}${isHidden ? '?' : ''}${script ?? ''}`

function joined(letters: Letter[]): string {
  let [whole, run] = ['', '']
  for (const [index, { text, look = {} }] of letters.entries()) {
    run += text
    const next = letters[index + 1]
    if (next && keyOf(next.look) === keyOf(look)) continue
    // Markdown wants a mark to touch its word.
    const words = run.trim()
    whole += run.replace(words, () => marked(words, look))
    run = ''
  }
  return whole
}

/** Gives the places of a story's characters, without the instructions of its fields. */
function* shownIn({ text, rangeOf }: DocFile, story: Story): Iterable<number> {
  const [start, end] = rangeOf(story)
  // This has the depth of each open field that is still in its instruction.
  const instructions: number[] = []
  for (let at = start, depth = 0; at < Math.min(end, text.length); at++) {
    if (text[at] === FIELD_START) instructions.push(++depth)
    else if (text[at] === FIELD_RESULT || text[at] === FIELD_END) {
      if (instructions.at(-1) === depth) instructions.pop()
      if (text[at] === FIELD_END) depth--
    } else if (instructions.length === 0) yield at
  }
}

function textOfStory(file: DocFile, story: Story): string {
  let comments = 0
  const letters = Array.from(shownIn(file, story), (at): Letter => {
    const text = file.text.charAt(at)
    if (text === COMMENT) return { text: `[comment ${++comments}]: ` }
    return text < ' ' ? { text: SIGNS[text] ?? '' } : { text, look: file.looks[at] }
  })
  return joined(letters)
    .replace(/\n\s*\n/g, '\n')
    .trim()
}

export function readDoc(file: DocFile, name: string, toMarkdown: (bytes: Buffer) => string): string {
  const taken = new Set(file.text.match(PRIVATE)?.join(''))
  const [signs, meanings] = [new Map<string, string>(), new Map<string, Letter>()]
  let next = FIRST_PRIVATE
  function signFor(letter: Letter): string {
    const key = `${keyOf(letter.look)} ${letter.text}`
    const known = signs.get(key)
    if (known) return known
    while (taken.has(String.fromCharCode(next))) next++
    if (next > LAST_PRIVATE) throw new Refusal(`${name} has too many comments and changes. Save it as .docx.`)
    const sign = String.fromCharCode(next++)
    signs.set(key, sign)
    meanings.set(sign, letter)
    return sign
  }

  const swapped = file.text.split('')
  let comments = 0
  for (const story of ['body', 'footnotes', 'endnotes'] as const) {
    for (const at of shownIn(file, story)) {
      const [text, look] = [file.text.charAt(at), file.looks[at]]
      if (text === COMMENT) swapped[at] = signFor({ text: `[comment ${++comments}]` })
      else if (look && text >= ' ') swapped[at] = signFor({ text: text === '|' ? '\\|' : text, look })
    }
  }
  const body = toMarkdown(file.withText(swapped.join(''))).replace(PRIVATE, (run) =>
    joined(Array.from(run, (text) => meanings.get(text) ?? { text })),
  )
  const sections = Object.entries({
    'text boxes': [textOfStory(file, 'boxes')],
    'headers and footers': [textOfStory(file, 'headers'), textOfStory(file, 'headerBoxes')],
    comments: [textOfStory(file, 'comments')],
  }).flatMap(([title, texts]) => (texts.some(Boolean) ? `[${title}]\n${texts.join('\n').trim()}` : []))
  return [body, ...sections].join('\n\n')
}
