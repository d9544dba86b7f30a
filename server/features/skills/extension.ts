import { existsSync } from 'node:fs'
import { basename, join } from 'node:path'
import * as z from 'zod'
import { entry } from '#core/collections.ts'
import { Refusal } from '#core/refusal.ts'
import { count, listOf } from '#core/text.ts'
import { isHidden } from '#core/workflow/paths.ts'
import { skillsOf } from '#core/workflow/step.ts'
import type { Extension } from '../../engine/extension.ts'
import type { LiveRun } from '../../engine/live-run.ts'
import type { AgentTask } from '../../engine/task.ts'
import { pageInput, readBytes } from '../../tools/files/shared.ts'
import { pageOf } from '../../tools/pages.ts'
import { locate } from '../../tools/paths.ts'
import { type AnyTool, defineTool } from '../../tools/tool.ts'
import { filesOf, placeOf } from './files.ts'
import { pickSkill, SKILL_FILE, type Skill } from './find.ts'
import type { SkillLibrary } from './library.ts'

export const USE_SKILL = 'use_skill'
/** Where a skill's own words end, and the list of its files begins. */
export const FILES_LEAD = "\n\n---\nThis skill's files,"
const MAX_LISTED_FILES = 200

const input = z.object({ name: z.string(), file: z.string().optional(), page: pageInput })

async function instructionsOf(skill: Skill, home: string): Promise<string> {
  const files = (await filesOf(skill, home)).filter((path) => path !== basename(skill.file))
  if (files.length === 0) return skill.body || skill.description
  const more = files.length > MAX_LISTED_FILES ? [`and ${count(files.length - MAX_LISTED_FILES, 'more file')}`] : []
  const listed = [...files.slice(0, MAX_LISTED_FILES), ...more].map((path) => `- ${path}`).join('\n')
  return `${skill.body}${FILES_LEAD} in ${skill.folder}. Read one with ${USE_SKILL} and "file".\n${listed}`
}

export function skillLine({ name, description }: Skill): string {
  return `- ${name}: ${description}`
}

export function skillTool(skills: Skill[]): AnyTool {
  return defineTool({
    name: USE_SKILL,
    description: "Load a skill's instructions, or with `file` one of its files.",
    input,
    implied: true,
    // The workflow gave the agent these skills, so they are read whatever `access.files` says of the working folder.
    effect: () => ({ kind: 'none' }),
    repeatable: true,
    async run({ name, file, page }, { home, readDocument }) {
      const skill = pickSkill(skills, name)
      if (!skill) throw new Refusal(`You have no skill "${name}". You have ${listOf(skills.map((each) => each.name))}.`)
      if (!file) return pageOf(await instructionsOf(skill, home), page).text
      const refusal = new Refusal(`${file} is not one of the files of the skill "${skill.name}".`)
      let found: ReturnType<typeof locate>
      try {
        found = locate(placeOf(skill, home), file, 'read')
      } catch {
        throw refusal
      }
      if (!found.exists || isHidden(found.relative)) throw refusal
      return { parts: (await readDocument(readBytes(found), found.relative, page)).parts }
    },
  })
}

/** Whether a path makes a skill or lies in one, wherever a link to that skill may stand. */
function isPartOfSkill(folder: string, path: string): boolean {
  if (/(^|\/)(skill\.md$|\.(claude|agents)\/skills\/)/i.test(path)) return true
  for (let end = path.indexOf('/'); end > 0; end = path.indexOf('/', end + 1)) {
    const parent = join(folder, path.slice(0, end))
    if (existsSync(join(parent, SKILL_FILE)) || existsSync(join(parent, SKILL_FILE.toLowerCase()))) return true
  }
  return false
}

export function skillsExtension(library: SkillLibrary): Extension {
  const found = new WeakMap<LiveRun, Map<string, ReturnType<SkillLibrary['list']>>>()

  /** The folders are read once a run, and again for a skill that an earlier step may have written since. */
  function skillsFor({ run, scope, step }: AgentTask): Skill[] {
    const names = skillsOf(step)
    if (names.length === 0) return []
    const { folder } = scope.team
    const byFolder = entry(found, run, () => new Map())
    const known = byFolder.get(folder)
    if (known && names.some((name) => !pickSkill(known, name))) byFolder.delete(folder)
    const all: ReturnType<SkillLibrary['list']> = entry(byFolder, folder, () => library.list(folder))
    const picked = names.map((name) => pickSkill(all, name))
    return [...new Set(picked.filter((skill): skill is Skill => skill !== undefined && !skill.fault))]
  }

  return {
    tools(task) {
      const skills = skillsFor(task)
      return skills.length > 0 ? [skillTool(skills)] : []
    },
    sections(task) {
      const lines = skillsFor(task).map(skillLine)
      if (lines.length === 0) return []
      return [
        `## Your skills\n\nWhen one fits your work, load it with ${USE_SKILL} and follow it.\n${lines.join('\n')}`,
      ]
    },
    guards: ({ scope }, path) => isPartOfSkill(scope.team.folder, path),
  }
}
