import { spawn } from 'node:child_process';
import { join } from 'node:path';

/** Refuses what GitHub refuses, in its words. People who push by path, with no token, are let through. */
export const PRE_RECEIVE = `#!/bin/sh
[ -n "$REMOTE_USER" ] || exit 0
refuse() { echo "$1" >&2; exit 1; }
[ -z "$HUB_REFUSAL" ] || refuse "$HUB_REFUSAL"
tips=$(awk '$2 !~ /^0+$/ { print $2 }')
[ -n "$tips" ] || exit 0

if [ "$HUB_MAY_CHANGE_WORKFLOWS" != true ]; then
  file=$(git log --format= --name-only $tips --not --all -- .github/workflows | head -n 1)
  # A workflow file passes only as some branch already has it, so one that is merely out of date is refused too.
  known=$(git for-each-ref --format='%(objectname)' refs/heads | while read -r tip; do git ls-tree -r "$tip" .github/workflows; done)
  [ -n "$file" ] || file=$(for tip in $tips; do git ls-tree -r "$tip" .github/workflows; done | grep -vxF "$known" | cut -f 2 | head -n 1)
  [ -z "$file" ] || refuse "refusing to allow a GitHub App to create or update workflow \\\`$file\\\` without \\\`workflows\\\` permission"
fi
file=$(git rev-list --objects $tips --not --all | git cat-file --batch-check='%(objectsize) %(rest)' | awk '$1 > 104857600 { print $2; exit }')
[ -z "$file" ] || refuse "GH001: Large files detected. File $file exceeds GitHub's file size limit of 100.00 MB"
`;

/** Hands one request to `git http-backend`, which speaks CGI. */
export async function serveGit(hub, { method, url, headers, bytes, line, caller }) {
  if (line === 'git push' && !caller.may('contents')) {
    const message = `Permission to acme/app.git denied to ${caller.login}.\n`;
    return { status: 403, headers: { 'content-type': 'text/plain' }, bytes: message };
  }

  const backend = spawn('git', ['http-backend'], {
    stdio: ['pipe', 'pipe', 'ignore'],
    env: {
      ...hub.project.env,
      GIT_PROJECT_ROOT: join(hub.project.root, 'hub'),
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: headers['git-protocol'] ?? '',
      REQUEST_METHOD: method,
      PATH_INFO: url.pathname.replace(/^\/acme\/app(\.git)?/, '/acme/app.git'),
      QUERY_STRING: url.search.slice(1),
      CONTENT_TYPE: headers['content-type'] ?? '',
      HTTP_CONTENT_ENCODING: headers['content-encoding'] ?? '',
      REMOTE_USER: caller.login,
      HUB_REFUSAL: hub.faults.pushRefusal,
      HUB_MAY_CHANGE_WORKFLOWS: String(caller.may('workflows')),
    },
  });
  // The backend may answer without reading all of its input.
  backend.stdin.on('error', () => {}).end(bytes);

  const output = Buffer.concat(await backend.stdout.toArray());
  const end = output.indexOf('\r\n\r\n');
  const fields = output.subarray(0, end).toString().split('\r\n');
  const { status = '200', ...replyHeaders } = Object.fromEntries(
    fields.map((field) => field.split(': ')).map(([name, value]) => [name.toLowerCase(), value]),
  );
  return { status: parseInt(status), headers: replyHeaders, bytes: output.subarray(end + 4) };
}
