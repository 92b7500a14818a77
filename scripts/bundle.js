// Writes dist/: for each front end a bundle that needs no install, and the licences of the packages in it.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';

// Some of the packages are CommonJS, and an ES module has no `require` for them.
const REQUIRE =
  "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);";

await Promise.all(['cli', 'action'].map(bundle));

async function bundle(name) {
  const folder = join('dist', name);
  const { metafile, outputFiles } = await build({
    entryPoints: [join('src', name, 'main.ts')],
    outdir: folder,
    entryNames: 'index',
    chunkNames: 'chunks/[name]-[hash]',
    // A command starts sooner for not parsing what it does not use. The action is read whole at its start, since with
    // `uses: ./` its files are in the workspace, where agents work.
    splitting: name === 'cli',
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'esm',
    minify: true,
    legalComments: 'none',
    banner: { js: REQUIRE },
    preserveSymlinks: true,
    // Its main file is a UMD wrapper, whose `require` calls a bundler cannot follow.
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
    metafile: true,
    write: false,
  });

  rmSync(folder, { recursive: true, force: true });
  for (const { path, text } of outputFiles) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
  writeFileSync(join(folder, 'package.json'), '{\n  "type": "module"\n}\n');
  const sources = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
  writeFileSync(join(folder, 'licenses.txt'), licences(sources));
}

function licences(files) {
  const packages = new Set(files.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = [...packages].map((folder) => {
    const { name, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
    return `${name}\n${license}\n${file ? readFileSync(join(folder, file), 'utf8').trim() : ''}\n`;
  });
  return [...new Set(notices)].sort().join('\n');
}
