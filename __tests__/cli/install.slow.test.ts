import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from '@jest/globals';
import { packageRoot, Project } from '../support/project.js';
import { willing } from '../support/scripted-agent.js';

const npmPath = execFileSync('sh', ['-c', 'command -v npm'], { encoding: 'utf8' }).trim();
const { version } = JSON.parse(readFileSync(join(packageRoot, 'package.json'), 'utf8'));

/** Offline and with an empty cache, so that an install which needs the registry fails. */
async function npm(project, ...args) {
  const env = { npm_config_offline: 'true', npm_config_update_notifier: 'false', npm_config_audit: 'false' };
  const { code, text, stdout } = await project.spawn(npmPath, args, { cwd: project.root, env }).done;
  if (code !== 0) throw new Error(text);
  return stdout.trim();
}

async function tarball(project) {
  return join(project.root, await npm(project, 'pack', '--silent', packageRoot));
}

/** A repository of the working tree, whose `dist/` may be newer than the committed one. */
function gitUrl(project) {
  const source = join(project.root, 'source');
  const listing = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: packageRoot,
    encoding: 'utf8',
  });
  const paths = [...listing.split('\0').filter(Boolean), 'dist'].filter((path) => existsSync(join(packageRoot, path)));
  for (const path of paths) cpSync(join(packageRoot, path), join(source, path), { recursive: true });

  project.git('init', '--quiet', source);
  project.git('-C', source, 'add', '--all', '--force');
  project.git('-C', source, 'commit', '--quiet', '--message', 'The package');
  return `git+${pathToFileURL(source)}`;
}

test.each([
  ["npm pack's tarball", tarball],
  ['a git URL', gitUrl],
])('installed from %s, gantry runs the demo and a real pattern', async (_, packageFor) => {
  const project = new Project({ 'plan.md': '# Build it\n' }).agent(willing());
  await npm(project, 'install', '--global', '--prefix', project.root, await packageFor(project));
  const gantry = (...args) => project.spawn('gantry', args).done;

  expect((await gantry('--version')).stdout).toBe(`${version}\n`);
  expect((await gantry('demo', join(project.root, 'demo'))).stdout).toContain('✓ Complete');

  const { code, text } = await gantry('plan.md', '--gate', 'true', '--agent-command', project.agentCommand);
  expect({ code, text }).toMatchObject({ code: 0 });
  expect(project.files('main')).toEqual(['01-alpha.txt', '02-beta.txt', 'plan.md']);
});
