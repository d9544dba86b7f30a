/** V8 holds no string of more than about 530 million characters, so larger values cannot be written as JSON at all. */
export function jsonLength(value: unknown): number {
  if (!Array.isArray(value)) return JSON.stringify(value)?.length ?? 0
  return value.reduce((sum: number, each) => sum + jsonLength(each) + 1, 1)
}
