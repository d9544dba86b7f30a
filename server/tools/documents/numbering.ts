// Word stores no clause numbers. It stores rules for them, and counts as it draws.
import { type Archive, type Relation, visitXml } from './archive.ts'
import { type RunLook, scriptNamed } from './run-look.ts'

interface Level {
  start: number
  format: string
  /** Such as `%1.%2`, where `%1` is the count of the first level. */
  text: string
}

/** What a paragraph or a style says. `list` and `level` name its numbering. */
export interface Look extends RunLook {
  style?: string
  list?: string
  level?: number
  name?: string
}

export interface Styles {
  /** Fills in what a look inherits from its style. */
  resolve(look: Look): Look
  /** Counts a paragraph, and gives its number or bullet. */
  nextLabel(look: Look): string
}

const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
})

function roman(count: number): string {
  const [letters, value = 0] = ROMAN.find(([, each]) => each <= count) ?? []
  return letters ? letters + roman(count - value) : ''
}

/** `format` is Word's name, such as `lowerRoman`, or PowerPoint's, such as `romanLcPeriod`. */
export function showCount(count: number, format: string): string {
  if (count < 1 || count > 4000) return String(count)
  const letters = String.fromCharCode(97 + ((count - 1) % 26)).repeat(Math.ceil(count / 26))
  const shown = /roman/i.test(format) ? roman(count) : /Letter|^alpha/.test(format) ? letters : String(count)
  return /^upper|Uc/.test(format) ? shown.toUpperCase() : shown.padStart(format === 'decimalZero' ? 2 : 0, '0')
}

export function isOn(value: string | undefined): boolean {
  return !/^(0|false|off)$/.test(value ?? '')
}

/** Gives the value of an attribute, which comes with its quotes. */
function unquoted(quoted: string): string {
  let value = quoted.slice(1, -1)
  if (!value.includes('&')) return value
  visitXml(`<a b=${quoted}/>`, {
    open(_, attribute) {
      value = attribute('b') ?? ''
    },
  })
  return value
}

/** Gives the XML of the element whose first tag holds `place`. */
function elementAt(xml: string, place: number): string {
  const rest = xml.slice(xml.lastIndexOf('<', place))
  const start = rest.slice(0, rest.indexOf('>') + 1)
  if (start.endsWith('/>')) return start
  const end = new RegExp(`</${/[\w:]+/.exec(start)?.[0]}\\s*>`).exec(rest)
  return end ? rest.slice(0, end.index + end[0].length) : rest
}

/** Word saves hundreds of styles and list definitions, of which a text uses a few. So each is parsed on first use. */
function onDemand<Value>(xml: string, key: string, read: (xml: string) => Value): (id?: string) => Value | undefined {
  const places = new Map<string, number>()
  for (const found of xml.matchAll(new RegExp(`:${key}\\s*=\\s*("[^"]*"|'[^']*')`, 'g')))
    places.set(unquoted(found[1] ?? ''), found.index)
  const values = new Map<string, Value>()
  return (id = '') => {
    const place = places.get(id)
    if (place !== undefined && !values.has(id)) values.set(id, read(elementAt(xml, place)))
    return values.get(id)
  }
}

function lookIn(xml: string): Look {
  const look: Look = {}
  visitXml(xml, {
    open(tag, attribute) {
      const value = attribute(':val') ?? ''
      if (tag === 'basedOn') look.style = value
      else if (tag === 'name') look.name = value
      else if (tag === 'numId') look.list = value
      else if (tag === 'ilvl') look.level = Number(value)
      else if (tag === 'strike' || tag === 'dstrike') look.isStruck ||= isOn(value)
      else if (tag === 'vanish') look.isHidden = isOn(value)
      else if (tag === 'vertAlign') look.script = scriptNamed(value)
    },
  })
  return look
}

/** A list, or the definition that lists share. */
interface List {
  levels: Partial<Level>[]
  definition?: string
  /** A definition that stands for a list style has its levels in the definition of that style. */
  link?: string
}

function listIn(xml: string): List {
  const list: List = { levels: [] }
  let level: Partial<Level> = {}
  visitXml(xml, {
    open(tag, attribute) {
      const value = attribute(':val') ?? ''
      if (tag === 'lvl' || tag === 'lvlOverride') {
        const depth = depthOf(Number(attribute(':ilvl')))
        level = list.levels[depth] ?? {}
        list.levels[depth] = level
      } else if (tag === 'abstractNumId') list.definition = value
      else if (tag === 'numStyleLink') list.link = value
      else if (tag === 'start' || tag === 'startOverride') level.start = Number(value)
      else if (tag === 'numFmt') level.format = value
      else if (tag === 'lvlText') level.text = value
    },
  })
  return list
}

export async function readStyles(archive: Archive, relations: Relation[]): Promise<Styles> {
  async function xmlOf(wanted: string): Promise<string> {
    const part = relations.find(({ type, target }) => type === wanted && archive.has(target))
    return part ? archive.xmlOf(part.target) : ''
  }
  const styleOf = onDemand(await xmlOf('styles'), 'styleId', lookIn)
  const numbering = await xmlOf('numbering')
  const listOf = onDemand(numbering, 'numId', listIn)
  const definitionOf = onDemand(numbering, 'abstractNumId', listIn)
  const counters = new Map<string, number[]>()
  const restarted = new Set<string>()
  return {
    resolve(own) {
      let all = own
      // Styles may be based on each other in a circle.
      for (let depth = 0; depth < 20 && all.style; depth++) {
        const base = styleOf(all.style)
        all = { ...base, ...all, style: base?.style }
      }
      return all
    },
    nextLabel({ list: name = '0', level: given }) {
      if (name === '0') return ''
      const { definition: named = '', levels: own = [] } = listOf(name) ?? {}
      const definition = listOf(styleOf(definitionOf(named)?.link)?.list)?.definition ?? named
      const levelAt = (at: number): Level => ({
        start: 1,
        format: 'bullet',
        text: '',
        ...definitionOf(definition)?.levels[at],
        ...own[at],
      })
      const depth = depthOf(given)
      // Lists with one definition share their counts, except where one says that it starts again.
      const counts = counters.get(definition) ?? []
      const restarts = own[depth]?.start !== undefined && !restarted.has(`${name} ${depth}`)
      restarted.add(`${name} ${depth}`)
      const next = Array.from({ length: depth + 1 }, (_, at) => counts[at] ?? levelAt(at).start)
      next[depth] = restarts || counts[depth] === undefined ? levelAt(depth).start : counts[depth] + 1
      counters.set(definition, next)
      const { format, text } = levelAt(depth)
      if (format === 'bullet') return '-'
      return text.replace(/%([1-9])/g, (_, at) => showCount(next[at - 1] ?? 1, levelAt(at - 1).format))
    },
  }
}

export function depthOf(level = 0): number {
  return Math.min(Math.max(level || 0, 0), 8)
}
