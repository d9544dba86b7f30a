import { slicesOf } from '../text/slices.ts'

const CHARACTERS_AT_ONCE = 2 ** 15

/** V8 holds no string of more than about 530 million characters, so larger values cannot be written as JSON at all. */
export function jsonLength(value: unknown): number {
  if (typeof value === 'string' && value.length > CHARACTERS_AT_ONCE)
    return slicesOf(value, CHARACTERS_AT_ONCE).reduce((sum, slice) => sum + jsonLength(slice) - 2, 2)
  if (!Array.isArray(value)) return JSON.stringify(value)?.length ?? 0
  return value.reduce((sum: number, each) => sum + jsonLength(each) + 1, 1)
}

/** No number, and no escaped character, takes more than this in JSON. */
const [LONGEST_NUMBER, LONGEST_ESCAPE] = [25, 6]

/** Gives a length that the JSON of plain data cannot exceed, in a small part of the time that `jsonLength` takes. */
export function jsonLengthBound(value: unknown): number {
  if (typeof value === 'string') return LONGEST_ESCAPE * value.length + 2
  if (typeof value === 'bigint') return String(value).length + 2
  if (typeof value !== 'object' || value === null) return LONGEST_NUMBER
  let bound = 2
  if (Array.isArray(value)) for (const each of value) bound += jsonLengthBound(each) + 1
  else for (const key in value) bound += jsonLengthBound(key) + jsonLengthBound(Reflect.get(value, key)) + 2
  return bound
}

/** Gives a function that takes room for a value's JSON out of `characters`, and says whether there was enough. */
export function createJsonRoom(characters: number): (value: unknown) => boolean {
  let [room, certainRoom] = [characters, characters]
  const unmeasured: unknown[] = []
  return (value) => {
    if (certainRoom >= 0) certainRoom -= jsonLengthBound(value)
    if (certainRoom >= 0) return unmeasured.push(value) > 0
    for (const earlier of unmeasured.splice(0)) room -= jsonLength(earlier)
    const length = jsonLength(value)
    if (length > room) return false
    room -= length
    return true
  }
}
