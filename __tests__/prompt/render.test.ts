import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { bound } from '../../src/prompt/bound.js';
import { renderBriefing } from '../../src/prompt/render.js';

const promptsDirectory = new URL('../../prompts/', import.meta.url);
const shipped = (file) => readFileSync(new URL(file, promptsDirectory), 'utf8');
const changeOf = (patch) => ({ files: [{ path: 'a.js', kind: 'source' }], patches: [patch] });

function render(template, { facts = {}, ...changes } = {}) {
  return renderBriefing({
    prompt: { template },
    preamble: '{{ENVIRONMENT}}',
    inputs: [],
    outputs: [],
    text: {},
    supplied: {},
    weakenings: [],
    planDirectories: [],
    facts: {
      run: 'plan-1a2b3c4d',
      step: 'execute',
      worktree: '/worktree',
      orchestration: '/run',
      taskDirectory: '/run/tasks/01',
      readOnly: false,
      sandboxed: false,
      protected: [],
      environment: [],
      history: [],
      operatorNotes: [],
      notices: [],
      ...facts,
    },
    ...changes,
  });
}

const occurrences = (text, part) => text.split(part).length - 1;

describe('placeholders', () => {
  test('the brief is the first input, else the task, else the source plan', () => {
    const sourcePlan = { text: 'the plan' };
    const task = { text: 'the task' };
    expect(render('{{BRIEF}}', { sourcePlan })).toContain('```\nthe plan\n```');
    expect(render('{{BRIEF}}', { sourcePlan, task })).toContain('```\nthe task\n```');
    expect(render('{{BRIEF}}', { task, inputs: [{ text: 'the input' }] })).not.toContain('the task');
  });

  test('material that holds a placeholder or a replacement pattern stays as it is', () => {
    const text = render('{{BRIEF}} {{NOTE}}', { task: { text: '{{NOTE}} $& $1' }, text: { NOTE: '{{BRIEF}}' } });
    expect(text).toContain('```\n{{NOTE}} $& $1\n``` {{BRIEF}}');
  });

  test('one with nothing to show is blank, and takes a section of its own with it', () => {
    const text = render('# Do\r\n\r\nA{{UNKNOWN}}B ${{ token }}\r\n\r\n## Diff\r\n\r\n{{DIFF}}\r\n\r\n## End\r\n\r\nC');
    expect(text).toMatch(/# Do\n\nAB \$\{\{ token \}\}\n\n## End\n\nC\n$/);
  });

  test('outputs give their paths and their words', () => {
    const outputs = [
      { name: 'verdict', path: '/run/verdict.txt', values: ['pass', 'fail'], required: true },
      { name: 'briefs', path: '/run/briefs/', required: false },
    ];
    expect(render('{{OUTPUTS}}', { outputs })).toContain(
      '- `verdict` (required): the file `/run/verdict.txt`, holding the word `pass` or `fail` and nothing else\n' +
        '- `briefs`: files in the directory `/run/briefs/`',
    );
  });

  test('a step that no gate follows is told so', () => {
    expect(render('{{GATE_PATH}}')).toContain('No gate step resolves');
  });

  test('what may have weakened the gate follows the diff', () => {
    const text = render('{{DIFF}}', { diff: changeOf('-test()'), weakenings: ['a.test.js was deleted'] });
    expect(text).toMatch(/-test\(\)[^]*easier to pass[^]*- a\.test\.js was deleted/);
  });

  test('an empty diff is said in words', () => {
    expect(render('{{DIFF}}', { diff: { files: [], patches: [] } })).toContain('Nothing in the project changed.');
  });
});

describe('what the prompt has no placeholder for', () => {
  const all = {
    text: { POSITION_CLAUSE: 'the position', HOUSE_RULES: 'the rules' },
    supplied: { PLAN_CHANGE_DIFF: 'the edit' },
    inputs: [{ path: '/run/plan.md', text: 'the input' }],
    diff: changeOf('the diff'),
    redGate: { text: 'the log' },
    judgingGate: 'npm test',
    outputs: [{ name: 'note', path: '/run/note.md', required: false }],
  };

  test("is appended under headings, and a task's prose is left alone", () => {
    const text = render('', { ...all, prompt: { prose: 'Keep {{DIFF}}.' } });
    expect(text).toContain('Keep {{DIFF}}.');
    expect(text.match(/^#+ .*/gm)).toEqual([
      '## This session',
      '# Your task',
      '## Where things stand',
      '## House rules',
      '## Plan change diff',
      '## Inputs',
      '## The change',
      '## The gate that judges your work',
      '## What the red gate printed',
      '## Outputs',
    ]);
  });

  test.each(readdirSync(promptsDirectory, { recursive: true }).filter((file) => file.endsWith('.md')))(
    'so %s shows everything exactly once',
    (file) => {
      const text = render(shipped(file), { ...all, preamble: shipped('preamble.md') });
      for (const part of ['the rules', '\nthe input\n', '\nthe diff\n', '\nthe log\n', '/run/note.md']) {
        expect([part, occurrences(text, part)]).toEqual([part, 1]);
      }
      expect(text).not.toContain('{{');
    },
  );

  test('a copy of material under another name is only named', () => {
    const text = render('{{BRIEF}}\n\n{{SOURCE_PLAN}}', {
      task: { path: '/run/task.md', text: 'same words' },
      sourcePlan: { path: '/run/plan.md', text: 'same words' },
    });
    expect(occurrences(text, 'same words')).toBe(1);
    expect(text).toContain('The text of `/run/plan.md` is shown above.');
  });
});

describe('the preamble', () => {
  test('gives the facts even when its template has lost the placeholder', () => {
    const facts = {
      readOnly: true,
      protected: ['bin/check'],
      environment: ['Use {{pnpm}}.'],
      operatorNotes: ['Continue'],
    };
    expect(render('Work.', { preamble: 'Be brief.', facts })).toMatch(
      /^Be brief\.[^]*`\/worktree`[^]*read-only[^]*`bin\/check`[^]*Use \{\{pnpm\}\}\.[^]*- Continue\n\nWork\.\n$/,
    );
  });

  test('keeps the latest history, and does not grow with the run', () => {
    const after = (count) =>
      render('', { facts: { history: Array.from({ length: count }, (_, index) => `Task ${1000 + index} is done`) } });
    expect(after(5000)).toContain('Task 5999 is done');
    expect(after(5000)).toHaveLength(after(50).length);
  });
});

describe('bounds', () => {
  test('a huge log is its head and its tail, with the path of the whole', () => {
    const text = render('', { redGate: { path: '/run/gate.log', text: `FIRST${'x'.repeat(5_000_000)}LAST` } });
    expect(text).toMatch(/FIRSTx+\n\[… \d+ characters left out; the whole is in \/run\/gate\.log …\]\nx+LAST/);
    expect(text.length).toBeLessThan(20_000);
  });

  test('many inputs share one allowance', () => {
    const inputs = Array.from({ length: 20 }, (_, index) => ({ text: `${index}`.repeat(90_000) }));
    expect(render('{{INPUTS}}', { inputs }).length).toBeLessThan(105_000);
  });

  test('a bounded text fits, is whole when it can be, and splits no character', () => {
    const property = fc.property(fc.string({ unit: 'grapheme', maxLength: 300 }), fc.nat(200), (text, maxChars) => {
      const bounded = bound(text, maxChars, '/log');
      expect(bounded.length).toBeLessThanOrEqual(maxChars);
      expect(bounded.isWellFormed()).toBe(true);
      expect(bounded === text).toBe(text.length <= maxChars);
    });
    fc.assert(property, { seed: 7, numRuns: 300 });
  });
});

test('whatever the template and the material, the material arrives whole, once, in a fence that it cannot close', () => {
  const awkward = [
    '{{',
    '}}',
    '{{DIFF}}',
    '{{BRIEF}}',
    '{{INPUTS}}',
    '{{constructor}}',
    '```',
    '\n',
    '\n\n',
    '## ',
    '$&',
  ];
  const prose = fc.array(fc.oneof(fc.constantFrom(...awkward), fc.string({ unit: 'grapheme', maxLength: 5 })));
  const joined = prose.map((parts) => parts.join(''));

  const property = fc.property(joined, joined, joined, (template, input, diff) => {
    const materials = [`<input>${input}</input>`, `<diff>${diff}</diff>`];
    const text = render(template, { inputs: [{ text: materials[0] }], diff: changeOf(materials[1]) });

    for (const material of materials) {
      expect(occurrences(text, material)).toBe(1);
      const fence = /^`+/.exec(text.slice(text.indexOf(material) + material.length + 1))[0];
      expect(material).not.toContain(fence.length < 3 ? '' : fence);
    }
  });
  fc.assert(property, { seed: 11, numRuns: 500 });
});
