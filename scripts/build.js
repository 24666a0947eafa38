// Builds dist/: generated code first, because the TypeScript imports it, and the lab last.
import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import asc from 'assemblyscript/asc';
import peggy from 'peggy';
import { build } from 'vite';
import { EXTERNAL, LICENSES, buildLibrary } from './build-library.js';
import { writeExcerpts } from './excerpts.js';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

// What replay and isn need, less anything that imports a library.
const STARTS_EVERY_COMMAND =
  /src\/(core\/(?!workloads)|inet\/(?!parse)|arch\/(?!hash)|net\/(?!fastopen)|kernel\/(clock|cookie-time|doubts|histories|host-config|kernel|profile|secrets|sysctl)|wire|capture|io\/(opener|chunks|decompress|decoder|gzip|formats|printer|row-writer|columns)|node\/(?!host|text|recordings)|cli\/(context|host-flags|idle-flags|input|layout|messages|output-flags|rows|typed-secrets))/;

// Each WebAssembly module, and the folder of the code that calls it.
const WASM_ROOMS = { 'keyed-hash': 'core', workloads: 'core', dissector: 'capture', columns: 'io' };

async function embedWasm(name, room) {
  let binary;
  const flags = '-O3 --noAssert --runtime stub --enable simd --use abort= -o out.wasm'.split(' ');
  // The printer gets 32 MB, mostly never touched: once any memory has grown, V8 checks every read
  // of a typed array, and so compiles all code again.
  if (name === 'columns') flags.push('--initialMemory', '512');
  const { error } = await asc.main([`assembly/${name}.ts`, ...flags], {
    stderr: process.stderr,
    writeFile: (_path, contents) => void (binary = contents),
  });
  if (error) throw error;
  writeFileSync(
    `src/${room}/${name}.generated.ts`,
    `export const WASM_BASE64: string = '${Buffer.from(binary).toString('base64')}';\n`,
  );
}

// zstddec holds libzstd as a string that it does not export.
function embedLibzstd() {
  const module = new URL(import.meta.resolve('zstddec/stream'));
  const [base64] = readFileSync(module, 'utf8').match(/AGFzbQ[\w+/=]+/);
  const license = readFileSync(new URL('../LICENSE', module), 'utf8');
  writeFileSync(
    'src/io/libzstd.generated.ts',
    `/*! zstddec and libzstd\n\n${license}*/\nexport const WASM_BASE64: string = '${base64}';\n`,
  );
}

function generateParser(name) {
  const path = `src/sim/script/${name}`;
  const source = peggy.generate(readFileSync(`${path}.peggy`, 'utf8'), {
    grammarSource: `${path}.peggy`,
    format: 'es',
    output: 'source',
    allowedStartRules: name === 'python' ? ['Block', 'Arithmetic'] : undefined,
  });
  writeFileSync(`${path}.generated.ts`, `// @ts-nocheck\n${source}`);
}

// The checks of the library's arguments import valibot, which few commands need.
const startsEveryCommand = (id) => STARTS_EVERY_COMMAND.test(id) && !/argument[^/]*$/.test(id);

rmSync('dist', { recursive: true, force: true });
for (const [name, room] of Object.entries(WASM_ROOMS)) await embedWasm(name, room);
embedLibzstd();
for (const name of ['packetdrill', 'python', 'shell']) generateParser(name);
writeExcerpts();
await buildLibrary();

// Loading fifty small modules would take longer than most commands do, so the CLI is bundled,
// and as CommonJS, which Node starts sooner.
await build({
  logLevel: 'warn',
  // The little that we use of valibot loads much sooner than all of it.
  ssr: { noExternal: true, external: EXTERNAL.filter((name) => name !== 'valibot') },
  build: {
    ssr: 'src/cli/main.ts',
    outDir: 'dist/cli',
    license: LICENSES,
    rolldownOptions: {
      output: {
        format: 'cjs',
        topLevelVar: false, // V8 folds a const into the code that uses it, but not a var.
        // A chunk's exports are getters, which V8 neither inlines nor folds; none ever changes.
        footer: 'module.exports = { ...module.exports };',
        entryFileNames: 'main.cjs',
        chunkFileNames: '[name]-[hash].cjs',
        codeSplitting: { groups: [{ name: 'model', test: startsEveryCommand }] },
      },
    },
  },
});
chmodSync('dist/cli/main.cjs', 0o755);

await import('./build-lab.js');
