import { Validator } from '@cfworker/json-schema'

/**
 * Each way in which a value does not fit a JSON Schema. The validator loads on first use through this file: imported
 * on demand itself, the whole package would be bundled with the small part of it that a start needs.
 */
export function misfitsOf(value: unknown, schema: object): string[] {
  const { errors } = new Validator(JSON.parse(JSON.stringify(schema)), '2020-12').validate(value)
  return errors.map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`)
}
