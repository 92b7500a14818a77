import { posix } from 'node:path';
import { Parser } from 'htmlparser2';
import type { GitHub } from '../client.js';

export type Image = { readonly address: string } & (
  { readonly name: string; readonly bytes: Uint8Array } | { readonly problem: string }
);

/** What the models' APIs take. */
const LARGEST_BYTES = 5 * 1024 * 1024;
const EXTENSIONS = new Map(['png', 'jpeg', 'gif', 'webp'].map((type) => [`image/${type}`, type]));
const MOST_IMAGES = 10;

/** Where a server keeps uploads: today, before 2024, and on Enterprise Server. */
const UPLOAD_PATH = /^\/(user-attachments\/assets|[\w-]+\/[\w.-]+\/assets\/\d+|storage\/user\/\d+\/files)\/[\w.-]+$/;
const GITHUB_COM_UPLOADS = /^https:\/\/(private-)?user-images\.githubusercontent\.com$/;

/** A runner can reach what an issue's author cannot, so no other address is ever fetched. */
export function isAttachment(address: string, repositoryUrl: string): boolean {
  if (!URL.canParse(address)) return false;
  const { origin, pathname } = new URL(address);
  const server = new URL(repositoryUrl).origin;
  if (origin === server) return UPLOAD_PATH.test(pathname);
  return server === 'https://github.com' && GITHUB_COM_UPLOADS.test(origin);
}

/**
 * Downloads those of these images that are attachments. A job's token cannot open a private repository's uploads, but
 * `html`, GitHub's rendering of the texts that show them, has signed addresses that need none.
 */
export function fetchImages(github: GitHub, addresses: readonly string[], html: string): Promise<Image[]> {
  const signed = sourcesIn(html).filter((source) => isAttachment(source, github.url));
  const images = [...new Set(addresses)].map(async (address, index): Promise<Image> => {
    if (!isAttachment(address, github.url)) return { address, problem: 'it is not attached on GitHub' };
    if (index >= MOST_IMAGES) return { address, problem: `only the first ${MOST_IMAGES} images are fetched` };

    const id = posix.basename(new URL(address).pathname);
    try {
      const { type, bytes } = await download(github, signed.find((source) => source.includes(id)) ?? address);
      return { address, name: `image-${index + 1}.${type}`, bytes };
    } catch (error) {
      return { address, problem: (error as Error).message };
    }
  });
  return Promise.all(images);
}

async function download(github: GitHub, address: string): Promise<{ type: string; bytes: Uint8Array }> {
  const { ok, status, headers, body } = await github.download(new URL(address));
  const type = EXTENSIONS.get(headers.get('content-type')?.split(';')[0] ?? '');
  if (!ok || !body || !type) {
    await body?.cancel();
    throw new Error(ok ? 'it is no PNG, JPEG, GIF or WebP file' : `GitHub answered ${status}`);
  }

  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body as AsyncIterable<Uint8Array>) {
    if ((size += chunk.length) > LARGEST_BYTES) throw new Error('it is larger than 5 MiB');
    chunks.push(chunk);
  }
  return { type, bytes: Buffer.concat(chunks) };
}

function sourcesIn(html: string): string[] {
  const sources: string[] = [];
  new Parser({ onopentag: (name, { src }) => name === 'img' && src && sources.push(src) }).end(html);
  return sources;
}
