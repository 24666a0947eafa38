#!/usr/bin/env bash
# Installs the package into an empty folder as a user would, and runs it there.
# Usage: scripts/check-package.sh tarball|git
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if [ "${1:-tarball}" = git ]; then
  source="git+file://$root"
else
  (cd "$root" && npm pack --pack-destination "$work" --loglevel=error >/dev/null)
  source=$(echo "$work"/secseq-*.tgz)
  "$root/node_modules/.bin/publint" run "$source" --strict
fi

cd "$work"
echo '{ "type": "module" }' >package.json
npm install --loglevel=error "$source"
PATH="$work/node_modules/.bin:$PATH"

secseq demo >/dev/null
secseq handshake --seed check --pcap run.pcap --save-hosts hosts >/dev/null
secseq verify run.pcap --host hosts/server.json >/dev/null
secseq selftest >/dev/null
secseq run node_modules/secseq/examples >/dev/null
secseq lab -o lab.html

cat >use.ts <<'TS'
import { Host } from 'secseq';
import { readHostFile, verifyFile } from 'secseq/node';

const connection = { src: '192.0.2.1', sport: 40000, dst: '198.51.100.7', dport: 443 };
const isn: number = new Host({ seed: 'demo' }).tcpSequence(connection).isn;
if (!Number.isInteger(isn)) throw new Error('no ISN');
for await (const row of verifyFile('run.pcap', new Host(await readHostFile('hosts/client.json')))) {
  if (row.verdict !== 'isn') throw new Error(`frame ${row.frame} is ${row.verdict}`);
}
TS
"$root/node_modules/.bin/tsc" --strict --module nodenext --target es2022 use.ts
node use.js
echo "the package installs and runs from its ${1:-tarball} source"
