// Builds the two entry points, as ES modules in dist/ and as CommonJS in dist/cjs/, with their types.
// Each format is one build, so that both entry points share a chunk, and with it one SecseqError.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { build } from 'vite';

const { dependencies } = JSON.parse(
  readFileSync(new URL('../package.json', import.meta.url), 'utf8'),
);

/**
 * Only `dependencies` are left outside a bundle. A package that has no CommonJS form cannot be one,
 * because Node before 22.12 cannot require it.
 */
export const EXTERNAL = Object.keys(dependencies);
export const LICENSES = { fileName: 'licenses.md' };

async function bundle(format, outDir) {
  await build({
    logLevel: 'warn',
    ssr: { noExternal: true, external: EXTERNAL },
    build: {
      ssr: true,
      outDir,
      emptyOutDir: false,
      license: LICENSES,
      rolldownOptions: {
        input: { index: 'src/index.ts', 'node/index': 'src/node/index.ts' },
        checks: { ineffectiveDynamicImport: false }, // Those imports are for the command line's sake.
        output: {
          format,
          topLevelVar: false, // V8 folds a const into the code that uses it, but not a var.
          entryFileNames: '[name].js',
          chunkFileNames: 'shared-[hash].js',
        },
      },
    },
  });
}

export async function buildLibrary() {
  await bundle('es', 'dist');
  await bundle('cjs', 'dist/cjs');
  writeFileSync('dist/cjs/package.json', '{ "type": "commonjs" }\n');

  // An ES module may import CommonJS's types, but not the reverse, so one set serves both.
  const tsc = ['node_modules/typescript/bin/tsc', '--noCheck', '-p', 'tsconfig.types.json'];
  execFileSync(process.execPath, tsc, { stdio: 'inherit' });
  writeFileSync('dist/index.d.ts', "export * from './cjs/index.js';\n");
  writeFileSync('dist/node/index.d.ts', "export * from '../cjs/node/index.js';\n");
}
