import { basename, dirname, join, relative } from 'node:path';
import { clampLine } from '../../prompt/bound.js';
import { type PlanText, readProse, titleOf } from '../lifecycle/plan-source.js';
import { planName, safeName } from '../store/identity.js';
import { isJson, listFileAmong } from './list.js';

/** Names that every plan of some tool has, and the folders that those tools keep them in. */
const TOOL_NAME =
  /^(tasks(\.\w+)?|prd\.json|\.?taskmaster|\.?ralph|\.kiro|openspec|changes|specs?|scripts|docs?|plans?)$/i;
const TOOL_FILE = /^(tasks(\.\w+)?|prd\.json|\.taskmaster)$/i;
/** The words that their templates put before a title, or in place of one. */
const TOOL_HEADING =
  /^(tasks?( list)?|to-?do|implementation (plan|tasks)|change( proposal)?|proposal|feature specification|(requirements|design)( document)?)\s*(:|\s[-–—]\s|$)\s*/i;
const MAIN_DOCUMENTS = ['proposal.md', 'spec.md', 'requirements.md', 'plan.md', 'readme.md'];
const TITLE_CHARS = 72;

/** What a run is called: the name that begins its id, and the title that people read. */
export function namesOf(plan: PlanText, path: string, root: string): { name: string; title: string } {
  const own = plan.directory ? titleOfFolder(plan.directory) : titleOfFile(plan.name, plan.text);
  if (!isNamedByTool(path)) {
    const name = planName(path);
    const isProse = !plan.directory && !isJson(plan.name, plan.text);
    return {
      name,
      title: isProse ? titleOf(plan.text).replace(/^([-*+]|\d+[.)])\s+\[.?\]\s*/, '') : (own ?? plan.name),
    };
  }

  const folders = relative(root, dirname(path)).split('/');
  const folder = folders.findLast((each) => safeName(each) !== '' && !TOOL_NAME.test(each));
  const name = safeName(folder ?? own?.toLowerCase() ?? '') || safeName(basename(root)) || 'plan';
  return { name, title: own ?? name };
}

export function isNamedByTool(path: string): boolean {
  return TOOL_FILE.test(basename(path));
}

function titleOfFolder({ path, files }: NonNullable<PlanText['directory']>): string | undefined {
  const documents = MAIN_DOCUMENTS.map((name) => files.find((file) => file.toLowerCase() === name));
  return [listFileAmong(files), ...documents].flatMap(
    (file) => (file && titleOfFile(file, readProse(join(path, file)))) ?? [],
  )[0];
}

function titleOfFile(name: string, text: string): string | undefined {
  const written = isJson(name, text) ? titleOfJson(text) : /^# +(.*)/m.exec(text.split(/^(?:```|## )/m)[0]!)?.[1];
  return clampLine(written?.replace(TOOL_HEADING, '') ?? '', TITLE_CHARS) || undefined;
}

function titleOfJson(text: string): string | undefined {
  try {
    const { metadata, meta, ...top } = JSON.parse(text) as Record<string, Record<string, unknown> | undefined>;
    const fields: Record<string, unknown> = { ...meta, ...metadata, ...top };
    return ['title', 'project', 'projectName', 'name']
      .map((key) => fields[key])
      .find((value) => typeof value === 'string');
  } catch {
    return undefined;
  }
}
