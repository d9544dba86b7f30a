import type { Locator, Page } from 'playwright-core'
import { secretsNamedIn } from '#core/access/secrets.ts'
import { must } from '#core/collections/maps.ts'
import { MIN_SECRET_LENGTH } from '../../../system/redactor.ts'
import type { Action, Callbacks } from '../protocol.ts'
import { type Hider, isInSecretField } from './secrets.ts'

/** Any other key would change a secret in its field, and what is left of it could then not be recognised. */
const LEAVES_FIELD_ALONE = /^(Enter|Tab|Shift\+Tab|Escape)$/
/** A navigation that a click starts may wait for a person, so the session waits for it and Playwright does not. */
const NO_WAIT = { noWaitAfter: true }
/** A field of such a type is a plain textbox in the outline, and silently drops a value in any other format. */
const FORMATS = new Map([
  ['date', 'YYYY-MM-DD'],
  ['time', 'HH:MM'],
  ['datetime-local', 'YYYY-MM-DDTHH:MM'],
  ['month', 'YYYY-MM'],
  ['week', 'YYYY-Www'],
])

export interface ActionParts {
  page: Page
  target?: Locator
  hider: Hider
  textFor: Callbacks['textFor']
  addSecret(value: string): void
}

async function type({ input }: Action, { page, target, textFor, addSecret }: ActionParts): Promise<void> {
  // A handle belongs to one document, so the text cannot reach a page that loads after the check.
  const field = must((await must(target, 'the field').elementHandle()) ?? undefined, 'the field')
  const text = await textFor([(await field.ownerFrame())?.url() ?? 'about:blank', page.url()])
  const format = FORMATS.get((await field.getAttribute('type'))?.toLowerCase() ?? '')
  await field.fill(text)
  if (format && text.trim() !== '' && (await field.inputValue().catch(() => text)) === '')
    throw new Error(`That field is now empty. It takes its value as ${format}.`)
  if (secretsNamedIn(input.text ?? '').length === 0) return
  // The field may have cut the secret short, or reformatted it.
  const value = await field.inputValue().catch(() => text)
  if (value !== text && value.trim().length >= MIN_SECRET_LENGTH) addSecret(value)
}

async function press(key: string, { page, target, hider }: ActionParts): Promise<void> {
  await target?.focus()
  if (!LEAVES_FIELD_ALONE.test(key) && (await isInSecretField(page, hider)))
    throw new Error(
      'That field holds a secret, so only Enter, Tab and Escape work in it. Use type to replace its text.',
    )
  await page.keyboard.press(key)
}

/** Does an action. It may take as long as a person does to answer, so the caller sets the time limit. */
export async function perform(action: Action, parts: ActionParts): Promise<unknown> {
  const { input, file = '' } = action
  const { page } = parts
  const target = (): Locator => must(parts.target, 'the element')
  switch (input.action) {
    case 'open':
      return page.goto(input.url?.trim() ?? '', { timeout: 0, waitUntil: 'domcontentloaded' })
    case 'back':
      return page.goBack({ timeout: 0, waitUntil: 'commit' })
    case 'click':
      return target().click(NO_WAIT)
    case 'type':
      return type(action, parts)
    case 'select':
      return target().selectOption(input.text ?? '')
    case 'press':
      return press(input.key ?? '', parts)
    case 'upload': {
      const [chooser] = await Promise.all([page.waitForEvent('filechooser'), target().click(NO_WAIT)])
      return chooser.setFiles(file)
    }
    case 'read':
    case 'screenshot':
      return undefined
  }
}
