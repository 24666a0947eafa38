#!/usr/bin/env bash
# Installs the package into an empty folder as a user would, and runs it there.
# Usage: scripts/check-package.sh tarball|git, or `nodes` only to fetch the other releases of Node.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

# conda-forge's first 22, which like 22.1 cannot require an ES module, and its last of the newest LTS line.
old_node=$("$root/scripts/conda-program.sh" nodejs 22.3.0)/bin/node
new_node=$("$root/scripts/conda-program.sh" nodejs 26.10.0)/bin/node
[ "${1:-}" != nodes ] || exit 0

work=$(mktemp -d)
trap 'wait; rm -rf "$work"' EXIT

if [ "${1:-tarball}" = git ]; then
  source="git+file://$root"
else
  (cd "$root" && npm pack --pack-destination "$work" --loglevel=error >/dev/null)
  source=$(echo "$work"/secseq-*.tgz)
  "$root/node_modules/.bin/publint" run "$source" --strict
fi

cd "$work"
echo '{}' >package.json
npm install --loglevel=error --no-audit --no-fund "$source"
unset NODE_EXTRA_CA_CERTS # With it, Node takes three times as long to start.
PATH="$work/node_modules/.bin:$PATH"

secseq handshake --seed check --pcap run.pcap --save-hosts hosts >/dev/null

cat >use.ts <<'TS'
import { Host, SecseqError } from 'secseq';
import { readHostFile, verifyFile } from 'secseq/node';

async function main(): Promise<void> {
  const connection = { src: '192.0.2.1', sport: 40000, dst: '198.51.100.7', dport: 443 };
  const isn: number = new Host({ seed: 'demo' }).tcpSequence(connection).isn;
  if (!Number.isInteger(isn)) throw new Error('no ISN');

  const verdicts: string[] = [];
  const client = new Host(await readHostFile('hosts/client.json'));
  for await (const row of verifyFile('run.pcap', client)) verdicts.push(row.verdict);
  if (verdicts.join() !== 'isn') throw new Error(`the verdicts are ${verdicts.join()}`);

  const error: unknown = await readHostFile('missing.json').catch((thrown: unknown) => thrown);
  if (!(error instanceof SecseqError)) throw new Error('the entry points have two SecseqErrors');
}
void main();
TS
cp use.ts use.mts
cp use.ts use.cts
cat >tsconfig.json <<'JSON'
{
  "compilerOptions": {
    "strict": true, "target": "es2022", "lib": ["es2022"], "types": [],
    "module": "commonjs", "moduleResolution": "node10", "ignoreDeprecations": "6.0"
  }
}
JSON

"$root/node_modules/.bin/ts-node" use.ts &
under_ts_node=$!
# node16 is nodenext for a Node that cannot require an ES module, and so is the stricter of the two.
"$root/node_modules/.bin/tsc" --ignoreConfig --strict --module node16 --target es2022 --lib es2022 \
  use.mts use.cts
wait "$under_ts_node"

secseq demo >/dev/null
secseq verify run.pcap --host hosts/server.json >/dev/null
secseq selftest >/dev/null
secseq run node_modules/secseq/examples >/dev/null
secseq lab -o lab.html
node use.mjs
node use.cjs

for node in "$old_node" "$new_node"; do
  "$node" node_modules/.bin/secseq --help >/dev/null # This loads every command.
  "$node" use.mjs
  "$node" use.cjs
done
echo "the package installs from its ${1:-tarball} source, and runs on Node $(node -v), $("$old_node" -v) and $("$new_node" -v)"
