import { expect, test } from '@jest/globals';
import { decodeText } from '../../src/catalog/files.js';
import { scriptsRunBy } from '../../src/pattern/scripts.js';
import { TomlDocument } from '../../src/pattern/toml/document.js';
import { globMatcher } from '../../src/run/files/globs.js';
import { mixerFor } from '../../src/run/integrity/mixed-files.js';

test.each([
  ['./ci.sh', ['ci.sh']],
  ['bash ci.sh', ['ci.sh']],
  ['CI=1 ./ci.sh --all', ['ci.sh']],
  ['cd app && ./ci.sh', ['app/ci.sh']],
  ['(cd a; sh -eo pipefail x.sh) && timeout 5m "my dir/y.sh" | tee log', ['a/x.sh', 'my dir/y.sh']],
  ["env A=b bash -c 'cd web; . ./check.sh'", ['web/check.sh']],
  ['npm test\npython3 scripts/lint.py', ['scripts/lint.py']],
  ['node src/cli.js --self-test && python -m pytest tests/ && $HOME/x.sh', []],
])('%j runs %j', (command, scripts) => {
  expect(scriptsRunBy(command)).toEqual(scripts);
});

test.each([
  [['*.test.js'], ['a.test.js', 'src/b.test.js'], ['a.js']],
  [['/tests/'], ['tests/a.js'], ['src/tests/a.js']],
  [['package.json'], ['package.json'], ['web/package.json']],
  [['test/**', '!test/fixtures'], ['test/a/b.js'], ['test/fixtures/a.json', 'web/test/a.js']],
  [['__*__/'], ['src/__tests__/a.js'], ['src/__init__']],
  [['app/[id].tsx'], ['app/[id].tsx'], ['app/x.tsx']],
])('%j covers %j and not %j', (globs, covered, others) => {
  expect([...covered, ...others].filter(globMatcher(globs))).toEqual(covered);
});

const rust = (code, check) => `fn f() { ${code} }\n\n#[cfg(test)]\nmod tests {\n    ${check}\n}`;
const manifest = (dependency, check) =>
  JSON.stringify({ dependencies: { [dependency]: '1' }, scripts: { test: check } }, null, 2);

test.each([
  ['src/lib.rs', rust],
  ['package.json', manifest],
  ['Makefile', (code, check) => `build:\n\t${code}\ntest: build\n\t${check}`],
  ['pyproject.toml', (code, check) => `[project]\nname = "${code}"\n\n[tool.pytest]\naddopts = "${check}"\n`],
])("%s can have one version's code and another's checks", (path, file) => {
  const mix = mixerFor(path);
  expect(mix(file('new', 'weak'), file('old', 'strict'))).toBe(file('new', 'strict'));
  expect(mix(file('new', 'strict'), file('old', 'strict'))).toBe(file('new', 'strict'));
});

test('text that is not UTF-8 is refused by name', () => {
  expect(() => decodeText(Buffer.from('caf\xe9', 'latin1'), 'plan.md')).toThrow(/^plan\.md.*not UTF-8/);
});

test('a key of 20,000 parts is refused with the limit and its line', () => {
  const text = `a = 1\n${Array(20_000).fill('b').join('.')} = 1`;
  expect(() => new TomlDocument(text, 'p.toml')).toThrow(/^p\.toml:2: .*limit of 32/);
});
