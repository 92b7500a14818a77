import { type GitHub, statusOf } from '../client.js';

/** The route answers 404 for a bot, and for an account that is gone. */
export async function mayWrite({ octokit, repo }: GitHub, username: string): Promise<boolean> {
  try {
    const { data } = await octokit.rest.repos.getCollaboratorPermissionLevel({ ...repo, username });
    return ['admin', 'write'].includes(data.permission);
  } catch (error) {
    if (statusOf(error) === 404) return false;
    throw error;
  }
}

/** Those of these people who may write. */
export async function writersAmong(github: GitHub, logins: readonly string[]): Promise<Set<string>> {
  const writers = new Set<string>();
  for (const login of new Set(logins)) if (login && (await mayWrite(github, login))) writers.add(login);
  return writers;
}
