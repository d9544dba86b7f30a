import type { Grant } from './grant.ts'

export interface AppEffect {
  kind: 'app'
  app: string
  /** It clicks, types or chooses, where otherwise it only reads. */
  acts: boolean
  /** The action in words, such as `click button "Save"`. It holds the names of secrets only. */
  what: string
  secrets: string[]
}

/** Systems write an app's name in different ways, so case and `.exe` do not count. */
export function appKey(name: string): string {
  return name
    .trim()
    .toLowerCase()
    .replace(/\.exe$/, '')
}

export function namesApp(apps: readonly string[] | undefined, app: string): boolean {
  return apps?.some((each) => appKey(each) === appKey(app)) ?? false
}

export function appGrants({ apps = [], secrets }: { apps?: string[]; secrets: string[] }, actors: string): Grant[] {
  return apps.flatMap((app) => [
    { key: `app:${appKey(app)}`, text: `let ${actors} read the windows of the app ${app}, and click and type there` },
    ...secrets.map((name) => ({
      key: `app-secret:${name}:${appKey(app)}`,
      text: `let ${actors} type the secret ${name} into a password field of ${app}, unless it belongs to a site`,
    })),
  ])
}
