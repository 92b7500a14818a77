import type { RemoteError } from '../../git/remote-error.js';
import type { Pause } from '../../ledger/run-events.js';
import { Refusal } from '../../pattern/refusal.js';

const ADVICE: readonly [RegExp, string][] = [
  [
    /cannot contain secrets/,
    'Push protection found a secret in a commit. Allow it through the link below, or restart the run.',
  ],
  [/verified signatures/, 'A rule demands signed commits. Pass `ssh-signing-key` and restart the run.'],
  [
    /GH013|GH006|protected branch/,
    "A rule forbids the push. Exempt the branches `gantry/**` under the repository's Settings > Rules.",
  ],
  [/exists; cannot create|directory file conflict/, 'A branch named `gantry` is in the way of `gantry/…`. Rename it.'],
];

/** Why a push failed and what fixes it, then git's own words. */
function explained(error: RemoteError): string {
  const said = error.message.replace(/^hint:.*\n?/gm, '').trim();
  return `${adviceFor(error)}\n\n${said}`;
}

export function deliveryPause(error: RemoteError): Pause {
  return { reason: 'delivery', note: explained(error) };
}

export function refusalOf(error: RemoteError): Refusal {
  return new Refusal(explained(error));
}

function adviceFor(error: RemoteError): string {
  if (error.unauthenticated) {
    return 'GitHub does not accept `github-token`: it is wrong, or has expired. With `app-id` and `app-private-key`, Gantry renews its own.';
  }
  if (error.forbidden) return "The token may not push. Add `contents: write` to the workflow's `permissions`.";
  if (error.aboutWorkflows) {
    return 'Only an App with the `workflows` permission may push this. Pass `app-id` and `app-private-key`.';
  }
  if (error.workflowCheckTimedOut) {
    return (
      'GitHub timed out while it checked the push for changes to workflows. In a large repository that can last for ' +
      'hours, so try again later. An App with the `workflows` permission is spared the check: pass `app-id` and `app-private-key`.'
    );
  }
  const known = ADVICE.find(([sign]) => sign.test(error.message));
  return known?.[1] ?? (error.declined ? 'GitHub refused the push.' : 'GitHub could not be reached.');
}
