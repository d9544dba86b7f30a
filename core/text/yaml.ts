import {
  Composer,
  CST,
  Document,
  isCollection,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  Parser,
  Scalar,
  YAMLParseError,
} from 'yaml'
import { atOnce, type Stages } from '../collections/stages.ts'
import { count } from './format.ts'

/**
 * A part is a key, a value, a punctuation mark, a run of spaces or a line. Each takes about 400 bytes and 2 µs to read.
 */
const MAX_PARTS = 750_000
const PARTS_A_STEP = 5000
const MAX_DEPTH = 100
/** Each alias is looked up among all those before it. */
const MAX_ALIASES = 10_000
/**
 * The library builds a double-quoted text one character at a time, at 40 bytes each. Longer ones are read by `unquote`.
 */
const LONG_QUOTE = 16
/** Matches a piece of a quoted text that does not end inside an escape or a run of white space. */
const PIECE = /(?:\\(?:x..|u.{4}|U.{8}|\r?\n[ \t]*|.?)|[ \t\r\n]+|[^\\ \t\r\n]{1,50}){1,500}/gs

export interface YamlOptions {
  keepSourceTokens?: boolean
  maxParts?: number
  /** With `failsafe`, every scalar stays text. */
  schema?: 'core' | 'failsafe'
}

function errorAt(offset: number, message: string, code: YAMLParseError['code'] = 'UNEXPECTED_TOKEN'): YAMLParseError {
  return new YAMLParseError([offset, offset + 1], code, message)
}

function unquote(source: string, offset: number): string {
  if (!/[\\\n]/.test(source)) return source.slice(1, -1)
  const pieces = Array.from(source.slice(1, -1).matchAll(PIECE), ({ 0: piece, index }) => {
    const token = { type: 'double-quoted-scalar', source: `"${piece}"`, offset: offset + index, indent: 0 } as const
    const { value } = CST.resolveAsScalar(token, true, (at, code, message) => {
      throw errorAt(at, message, code)
    })
    // Copying flattens the string, which frees the memory of its single characters.
    return structuredClone(value)
  })
  return pieces.join('')
}

/** Throws as soon as the text has passed a limit, so that the rest of it costs nothing. */
class BoundedParser extends Parser {
  maxParts = MAX_PARTS
  /** The long texts in double quotes, by offset. The library is handed them in single quotes, which cost it nothing. */
  quoted = new Map<number, string>()
  #parts = 0
  #aliases = 0
  #scalarIsNext = false

  override *next(source: string): Generator<CST.Token, void> {
    const isLongQuote = !this.#scalarIsNext && source.length > LONG_QUOTE && source[0] === '"' && source.endsWith('"')
    this.count(source)
    if (isLongQuote) this.quoted.set(this.offset, unquote(source, this.offset))
    yield* super.next(isLongQuote ? `'${source.slice(1, -1)}'` : source)
  }

  count(source: string): void {
    this.#parts++
    if (this.#scalarIsNext || source[0] === '"' || source[0] === "'") {
      for (let at = source.indexOf('\n'); at >= 0; at = source.indexOf('\n', at + 1)) this.#parts++
    } else if (source[0] === '*' || source[0] === '&') this.#aliases++
    this.#scalarIsNext = source === '\x1f'
    const excess = this.#excess()
    if (excess) throw errorAt(this.offset, excess, 'RESOURCE_EXHAUSTION')
  }

  #excess(): string | undefined {
    if (this.#parts > this.maxParts)
      return `It has more than ${count(this.maxParts, 'part')} (keys, values, signs and lines)`
    if (this.#aliases > MAX_ALIASES) return `It has more than ${count(MAX_ALIASES, 'anchor')} and aliases`
    return this.stack.length > MAX_DEPTH ? `It is nested more than ${MAX_DEPTH} levels deep` : undefined
  }
}

/** As in JSON, an integer that is too long for a number becomes a BigInt. */
function keepLongInteger(node: Scalar): void {
  const { value, source = '' } = node
  if (typeof value === 'number' && !Number.isSafeInteger(value) && /^[-+]?\d+$/.test(source))
    node.value = BigInt(source)
}

/** Restores the `quoted` texts and looks for repeated keys. The library's own search for those takes quadratic time. */
function complete(node: unknown, quoted: ReadonlyMap<number, string>): void {
  const value = isScalar(node) && node.type === Scalar.QUOTE_SINGLE ? quoted.get(node.range?.[0] ?? -1) : undefined
  if (value !== undefined) Object.assign(node as Scalar, { value, source: value, type: Scalar.QUOTE_DOUBLE })
  if (isScalar(node)) keepLongInteger(node)
  if (isSeq(node)) for (const item of node.items) complete(item, quoted)
  if (!isMap(node)) return
  const seen = new Set<unknown>()
  for (const { key, value } of node.items) {
    if (isCollection(key)) throw errorAt(key.range?.[0] ?? 0, 'Text that starts with { or [ must stand in quotes')
    if (isScalar(key)) {
      complete(key, quoted)
      if (seen.has(key.value)) throw errorAt(key.range?.[0] ?? 0, 'Map keys must be unique', 'DUPLICATE_KEY')
      seen.add(key.value)
    }
    complete(value, quoted)
  }
}

/**
 * Messages for what pasting from a web page, a chat or an editor leaves in a file. The library's errors do not name it.
 */
const PASTE_HINTS: [RegExp, string][] = [
  [/^\s*```/, 'It has a ``` line from Markdown. Remove it'],
  [/^\s*\/[/*]/, 'A comment starts with #'],
  [
    /^[ \t]*\u00a0|^\s*(- )?[\w-]+:\u00a0|^\s*-\u00a0/,
    'It has a no-break space, as text from a web page does. Type a plain space',
  ],
]

function explain(error: YAMLParseError, text: string): void {
  const start = text.lastIndexOf('\n', error.pos[0] - 1) + 1
  error.message = PASTE_HINTS.find(([trace]) => trace.test(text.slice(start, start + 200)))?.[1] ?? error.message
}

function* readInSteps(
  text: string,
  { maxParts = MAX_PARTS, schema = 'core', ...options }: YamlOptions,
): Stages<Document> {
  // Merge keys and ordered maps, which a directive or a tag could switch on, take more than linear time.
  const plain = { merge: false, resolveKnownTags: false, uniqueKeys: false, logLevel: 'silent' } as const
  const parser = Object.assign(new BoundedParser(), { maxParts })
  let parts = 0
  try {
    // Parsing up to a higher limit would take gigabytes, so the parts are counted first.
    if (maxParts > MAX_PARTS && text.length > MAX_PARTS) {
      const counter = Object.assign(new BoundedParser(), { maxParts })
      for (const source of new Lexer().lex(text)) {
        counter.count(source)
        if (++parts % PARTS_A_STEP === 0) yield
      }
    }
    const tokens: CST.Token[] = []
    for (const source of new Lexer().lex(text)) {
      for (const token of parser.next(source)) tokens.push(token)
      if (++parts % PARTS_A_STEP === 0) yield
    }
    for (const token of parser.end()) tokens.push(token)
    yield
    const composer = new Composer({ ...options, ...plain, schema })
    const [document = new Document(), second] = composer.compose(tokens, true, text.length)
    const [error] = document.errors
    if (error) {
      explain(error, text)
      return document
    }
    if (second) throw errorAt(second.range[0], 'It holds more than one document', 'MULTIPLE_DOCS')
    yield
    complete(document.contents, parser.quoted)
    return document
  } catch (error) {
    if (!(error instanceof YAMLParseError)) throw error
    return Object.assign(new Document(), { errors: [error] })
  }
}

/** Text that is not YAML has an error at every character, and their stack traces would cost far more than the parsing. */
function nextStep(steps: Stages<Document>): Document | undefined {
  const { stackTraceLimit } = Error
  Error.stackTraceLimit = 0
  try {
    return steps.next().value ?? undefined
  } finally {
    Error.stackTraceLimit = stackTraceLimit
  }
}

/** `parseDocument` for text from outside, in bounded time and memory. Text past a limit gets an error in `errors`. */
export function* readYamlInStages(text: string, options: YamlOptions = {}): Stages<Document> {
  for (const steps = readInSteps(text, options); ; yield) {
    const document = nextStep(steps)
    if (document) return document
  }
}

export function readYaml(text: string, options?: YamlOptions): Document {
  return atOnce(readYamlInStages(text, options))
}
