import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

const off = (...rules) =>
  Object.fromEntries(rules.map((rule) => [`@typescript-eslint/${rule}`, 'off']));

export default defineConfig(
  { ignores: ['dist', '**/*.generated.ts'] },
  js.configs.recommended,
  {
    files: ['**/*.{js,cjs}'],
    languageOptions: { globals: { Buffer: false, URL: false, console: false, process: false } },
  },
  {
    files: ['**/*.{ts,tsx}'],
    ignores: ['assembly/*'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { project: ['tsconfig.eslint.json'] } },
    rules: { eqeqeq: ['error', 'smart'] },
  },
  {
    files: ['{src,lab}/**/*.{ts,tsx}'],
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
    },
  },
  {
    // These layers also run in a browser, and take time and chance only as arguments.
    files: ['src/**/*.ts'],
    ignores: ['src/{cli,node}/**'],
    rules: {
      'no-console': 'error',
      'no-restricted-globals': ['error', 'process', 'Buffer', 'performance', 'crypto'],
      'no-restricted-properties': [
        'error',
        { object: 'Math', property: 'random' },
        { object: 'Date', property: 'now' },
      ],
    },
  },
  {
    // Tests carry no type annotations.
    files: ['test/**/*.ts'],
    rules: off(
      'no-unsafe-argument',
      'no-unsafe-assignment',
      'no-unsafe-call',
      'no-unsafe-member-access',
      'no-unsafe-return',
    ),
  },
  {
    // AssemblyScript is not quite TypeScript: its 64-bit literals are exact.
    files: ['assembly/*.ts'],
    extends: [tseslint.configs.recommended],
    processor: {
      // The parser refuses decorators on functions.
      preprocess: (text) => [text.replaceAll('@inline', '       ')],
      postprocess: (messages) => messages.flat(),
    },
    rules: { 'no-loss-of-precision': 'off' },
  },
);
