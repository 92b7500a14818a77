import { CONFIG_FILE } from '../../catalog/config.js';
import { filesMentioning } from '../../git/search.js';
import type { Settings } from '../../options/settings.js';
import type { Environment } from '../../process/child.js';

/** For a project whose tests start containers. Such tests often skip when they find no engine, and the gate is green. */
export async function containerWarning(
  root: string,
  env: Environment,
  { gate = '', sandbox, gateContainers }: Partial<Settings>,
): Promise<string | undefined> {
  if (sandbox === 'off' || gateContainers) return undefined;

  const [file] = await filesMentioning(root, env, ['testcontainers', 'ory/dockertest']);
  if (file === undefined && !/\b(docker|podman)\b/.test(gate)) return undefined;
  return (
    `${file === undefined ? 'The gate uses Docker' : `${file} uses Testcontainers or the like`}, and the sandbox hides Docker. ` +
    'Tests that need it would fail, or skip and pass. To give Docker to gates, and not to agents, ' +
    `put gate-containers = true in ${CONFIG_FILE}.`
  );
}
