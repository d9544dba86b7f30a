import { type Document, isMap, isScalar, isSeq, type Scalar } from 'yaml'
import * as z from 'zod'
import { atOnce, type Stages } from '../collections/stages.ts'
import { readYamlInStages, type YamlOptions } from '../text/yaml.ts'
import { scalar } from './keys.ts'
import { workflowSchema, worldSchema } from './schema.ts'

type Schema = z.core.$ZodType

/** JSON has no such numbers, and people mean them as text: a postcode, a phone number or a code. */
const CODE = /^(\+|-?0\d|0[xo])/

/** The schemas that a value may have to fit, without their wrappers. `scalar` stays whole. */
function alternativesOf(schema: Schema): Schema[] {
  if (schema instanceof z.ZodPipe) {
    return schema.in === scalar.in
      ? [scalar]
      : alternativesOf(schema.in instanceof z.ZodTransform ? schema.out : schema.in)
  }
  if (schema instanceof z.ZodLazy) return alternativesOf(schema._zod.innerType)
  if (schema instanceof z.ZodUnion) return schema.options.flatMap(alternativesOf)
  const { def } = schema._zod
  return 'innerType' in def ? alternativesOf(def.innerType as Schema) : [schema]
}

function childOf(schema: Schema, key: string | number): Schema[] {
  if (schema instanceof z.ZodArray) return [schema.element]
  if (schema instanceof z.ZodTuple) return schema.def.items.slice(0, 1)
  if (schema instanceof z.ZodRecord) return [schema.valueType]
  return schema instanceof z.ZodObject && Object.hasOwn(schema.shape, key) ? [schema.shape[key]] : []
}

function schemasAt(root: Schema, path: readonly (string | number)[]): Schema[] {
  return path.reduce<Schema[]>(
    (schemas, key) => [...new Set(schemas.flatMap((schema) => childOf(schema, key)).flatMap(alternativesOf))],
    [root],
  )
}

/** Whether YAML has read a scalar as a number or a boolean that does not spell what was typed. */
function isRespelled({ value, source }: Scalar): boolean {
  return typeof value === 'bigint' || (value !== null && typeof value !== 'string' && String(value) !== source)
}

/** Whether a path leads to one of a tool step's arguments or headers. Only the tool knows which of those are numbers. */
function isArgument(path: readonly (string | number)[]): boolean {
  return /(^|\.)steps\.\d+\.with\.(headers\.)?[^.]+$/.test(path.join('.'))
}

/** Whether a value lies deep in a step, in a place that has no use for a number: a CSV's cell, or a text's schema. */
function isNestedText(document: Document, path: readonly (string | number)[], source: string): boolean {
  const [, step, rest = ''] = /^((?:.*?\.)?steps\.\d+)\.(.*)$/.exec(path.join('.')) ?? []
  if (step === undefined) return false
  const inStep = (...keys: string[]): unknown => document.getIn([...step.split('.'), ...keys])
  if (/^with\.rows\.\d+\.[^.]+$/.test(rest))
    return (
      inStep('tool') === 'write_table' && /\.[ct]sv$/i.test(String(inStep('with', 'path'))) && /^\d+\.\d+$/.test(source)
    )
  const [keyword] = /(?<=^result\.(.+\.)?)(default|const|(enum|examples)\.\d+)$/.exec(rest) ?? []
  return keyword !== undefined && document.getIn([...path.slice(0, -keyword.split('.').length), 'type']) === 'string'
}

function takesOnlyText(schemas: Schema[]): boolean {
  return schemas.some((schema) => schema instanceof z.ZodString) && !schemas.some((each) => each instanceof z.ZodNumber)
}

function meantValue(node: Scalar, root: Schema, path: readonly (string | number)[]): unknown {
  const { value, source = '' } = node
  const schemas = schemasAt(root, path)
  if (typeof value !== 'boolean' && takesOnlyText(schemas)) return source
  if (!isRespelled(node)) return value
  if (schemas.includes(scalar) || (typeof value === 'number' && isArgument(path))) return source
  if (schemas.some((schema) => schema instanceof z.ZodNumber)) return typeof value === 'bigint' ? Number(value) : value
  return CODE.test(source) ? source : value
}

/**
 * Reads a workflow or world file. Where its schema takes text, a scalar such as `1.10` or `01234` stays as it was
 * typed. Loading and saving both read through this, so an edit elsewhere in the file leaves such a value alone.
 */
export function* readDocumentInStages(text: string, options?: YamlOptions): Stages<Document> {
  const document = yield* readYamlInStages(text, options)
  if (document.errors.length > 0) return document
  const root = isMap(document.contents) && document.contents.has('workflows') ? worldSchema : workflowSchema
  const path: (string | number)[] = []

  function visitAt(key: string | number, node: unknown): void {
    path.push(key)
    visit(node)
    path.pop()
  }

  function visit(node: unknown): void {
    if (isScalar(node) && (typeof node.value === 'number' || isRespelled(node)))
      node.value = isNestedText(document, path, node.source ?? '') ? node.source : meantValue(node, root, path)
    if (isSeq(node)) for (const [index, item] of node.items.entries()) visitAt(index, item)
    if (!isMap(node)) return
    for (const { key, value } of node.items) {
      if (isScalar(key) && isRespelled(key)) key.value = key.source
      visitAt(isScalar(key) ? String(key.value) : '', value)
    }
  }

  yield
  visit(document.contents)
  return document
}

export function readWorkflowDocument(text: string, options?: YamlOptions): Document {
  return atOnce(readDocumentInStages(text, options))
}
