import { stripVTControlCharacters } from 'node:util';

const TIMESTAMP = /^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z ?/gm;
/** The runner opens each step so. A step's own groups seldom begin with that word. */
const BEFORE_STEP = /^(?=##\[group\]Run |Post job cleanup\.)/m;
const UP_TO_LAST_ERROR = /^[^]*##\[error\].*/;

/** Of a job's log, each step that reported an error, from its command to that error. With none, the whole. */
export function failedSteps(log: string): string {
  const text = stripVTControlCharacters(log.replace(/\r\n?/g, '\n').replace(TIMESTAMP, ''));
  const failed = text.split(BEFORE_STEP).flatMap((step) => UP_TO_LAST_ERROR.exec(step)?.[0] ?? []);
  return (failed.join('\n\n') || text).replace(/^##\[(?:endgroup\]\n?|group\])/gm, '').trim();
}
