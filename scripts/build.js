// Builds dist/: WebAssembly first, because the TypeScript embeds it, and the lab last.
import { execFileSync } from 'node:child_process';
import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import asc from 'assemblyscript/asc';
import { build } from 'vite';
import { viteSingleFile } from 'vite-plugin-singlefile';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

async function embedWasm(name) {
  let binary;
  const flags = '-O3 --noAssert --runtime stub --enable simd --use abort= -o out.wasm'.split(' ');
  const { error } = await asc.main([`src/core/assembly/${name}.ts`, ...flags], {
    stderr: process.stderr,
    writeFile: (_path, contents) => void (binary = contents),
  });
  if (error) throw error;
  writeFileSync(
    `src/core/${name}.generated.ts`,
    `export const WASM_BASE64: string = '${Buffer.from(binary).toString('base64')}';\n`,
  );
}

rmSync('dist', { recursive: true, force: true });
await embedWasm('engine');
await embedWasm('workloads');
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--noCheck'], {
  stdio: 'inherit',
});
chmodSync('dist/cli/main.js', 0o755);
await build({
  root: 'lab',
  logLevel: 'warn',
  plugins: [viteSingleFile()],
  build: {
    outDir: '../dist',
    emptyOutDir: false,
    modulePreload: false,
    rolldownOptions: { input: 'lab/lab.html' },
  },
});
