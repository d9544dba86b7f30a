/** Text that is moved up or down by this many half-points reads as an exponent or an index. Less is only layout. */
const SCRIPT_SHIFT = 6

/** What changes the meaning of a run of text. */
export interface RunLook {
  isStruck?: boolean
  isHidden?: boolean
  script?: '^' | '_'
}

export function scriptAt(halfPoints: number): RunLook['script'] {
  return halfPoints >= SCRIPT_SHIFT ? '^' : halfPoints <= -SCRIPT_SHIFT ? '_' : undefined
}

export function scriptNamed(name = ''): RunLook['script'] {
  return name === 'superscript' ? '^' : name === 'subscript' ? '_' : undefined
}

export function marked(text: string, { isStruck, isHidden, script }: RunLook): string {
  if (!(isStruck || isHidden || script) || text.trim() === '') return text
  const placed = script ? `${script}${text.length > 1 ? `{${text}}` : text}` : text
  return isHidden ? `[hidden text: ${placed}]` : isStruck ? `~~${placed}~~` : placed
}
