import { RemoteError } from './remote-error.js';

/**
 * The commit of each ref that one of the globs matches. `git ls-remote` applies its patterns only after it has
 * downloaded every ref, and GitHub keeps one or two for each pull request. Git's protocol can ask for prefixes, but no
 * command does so without fetching, so this sends the request itself.
 */
export async function listRefs(
  uploadPack: (request: string) => Promise<Response>,
  globs: readonly string[],
): Promise<Map<string, string>> {
  const prefixes = globs.map((glob) => packet(`ref-prefix ${glob.replace(/\*.*/, '')}\n`));
  const { status, reply } = await uploadPack(`${packet('command=ls-refs\n')}0001${prefixes.join('')}0000`)
    .then(async (response) => ({ status: response.status, reply: await response.text() }))
    .catch((error: Error) => Promise.reject(new RemoteError(`Listing the refs failed: ${causeOf(error)}`)));
  if (status !== 200) throw new RemoteError(`Listing the refs returned error: ${status}`);
  // A list that was cut short would pass for one from which a branch has been deleted.
  if (!/(^|\n)0000$/.test(reply)) throw new RemoteError('The list of refs is incomplete.');

  const patterns = globs.map((glob) => new RegExp(`^${glob.replace(/[$()+.{|}\]]/g, '\\$&').replaceAll('*', '.*')}$`));
  const refs = [...reply.matchAll(/^[\da-f]{4}([\da-f]+) (.+)$/gm)].map(([, commit, ref]) => [ref!, commit!] as const);
  return new Map(refs.filter(([ref]) => patterns.some((pattern) => pattern.test(ref))));
}

function packet(line: string): string {
  return (Buffer.byteLength(line) + 4).toString(16).padStart(4, '0') + line;
}

/** `fetch` says only that it failed. */
function causeOf({ message, cause }: Error): string {
  return cause instanceof Error ? cause.message : message;
}
