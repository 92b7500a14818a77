// Writes dist/: for each front end one file that needs no install, and the licences of the packages in it.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

// Some of the packages are CommonJS, and an ES module has no `require` for them.
const REQUIRE =
  "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);";

await Promise.all(['cli', 'action'].map(bundle));

async function bundle(name) {
  const folder = join('dist', name);
  const { metafile, outputFiles } = await build({
    entryPoints: [join('src', name, 'main.ts')],
    outfile: join(folder, 'index.js'),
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

  const [{ text }] = outputFiles;
  const [{ inputs }] = Object.values(metafile.outputs);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'index.js'), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  writeFileSync(join(folder, 'package.json'), '{\n  "type": "module"\n}\n');
  writeFileSync(join(folder, 'licenses.txt'), licences(Object.keys(inputs)));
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
