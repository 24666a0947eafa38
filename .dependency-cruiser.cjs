// The rooms of docs/architecture.md. A folder imports only from rows above its own.
const ROWS = [
  ['core'],
  ['inet'],
  ['arch'],
  ['fs'],
  ['random', 'net'],
  ['kernel'],
  ['wire'],
  ['capture', 'tables'],
  ['io'],
  ['transport'],
  ['sim'],
  ['analysis'],
  ['conformance'],
  ['explain'],
  ['node'],
  ['cli'],
];

const onlyFrom = (folder, allowed) => ({
  name: `layer-${folder}`,
  severity: 'error',
  from: { path: `^src/${folder}/` },
  to: { path: '^(src|lab)/', pathNot: `^src/(${[folder, ...allowed].join('|')})/` },
});

module.exports = {
  forbidden: [
    ...ROWS.flatMap((row, i) =>
      row.map((folder) =>
        onlyFrom(folder, folder === 'wire' ? ['core', 'inet'] : ROWS.slice(0, i).flat()),
      ),
    ),
    {
      name: 'only-histories-compare-releases',
      severity: 'error',
      from: { pathNot: '^src/kernel/histories/' },
      to: { path: '^src/kernel/histories/release', dependencyTypesNot: ['type-only'] },
    },
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
    {
      name: 'runs-in-a-browser',
      severity: 'error',
      from: { pathNot: '^src/(node|cli)/' },
      to: { dependencyTypes: ['core'] },
    },
    {
      name: 'browser-entry-points',
      severity: 'error',
      from: { path: '^(lab/|src/index)' },
      to: { path: '^src/(node|cli)/' },
    },
  ],
  options: {
    tsPreCompilationDeps: true,
    doNotFollow: { path: 'node_modules' },
  },
};
