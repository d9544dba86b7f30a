// A link in an `.xls` file is the Hyperlink Object of Microsoft's [MS-OSHARED].

const HAS = { target: 0x01, place: 0x08, label: 0x10, frame: 0x80, plainTarget: 0x100 }
/** The first bytes of the identifiers of two kinds of target. */
const [WEB_ADDRESS, FILE] = [0x79eac9e0, 0x303]

/** Gives where a link leads. `data` begins at the object's flags. */
export function linkIn(data: Buffer): string {
  let at = 0
  function take(bytes: number): Buffer {
    at += bytes
    return data.subarray(at - bytes, at)
  }
  const number = (): number => take(4).readUInt32LE()
  const textOf = (bytes: number, encoding: BufferEncoding = 'utf16le'): string =>
    take(bytes).toString(encoding).split('\0', 1).join('')
  const text = (): string => textOf(2 * number())

  function path(): string {
    const up = '..\\'.repeat(take(2).readUInt16LE())
    const narrow = textOf(number(), 'latin1')
    take(24)
    if (number() === 0) return up + narrow
    const length = number()
    take(2)
    return up + textOf(length)
  }

  const flags = number()
  if (flags & HAS.label) text()
  if (flags & HAS.frame) text()
  let target = ''
  if (flags & HAS.target) {
    const kind = flags & HAS.plainTarget ? undefined : take(16).readUInt32LE()
    if (kind !== undefined && kind !== WEB_ADDRESS && kind !== FILE) return 'an object, not read'
    target = kind === undefined ? text() : kind === FILE ? path() : textOf(number())
  }
  return [target, flags & HAS.place ? text() : ''].filter(Boolean).join('#')
}
