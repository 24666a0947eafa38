// A known flaw of SYN cookies: lose the third segment and a very short first write, and the server
// accepts the next segment as if nothing had come before it.
// Run with: npm run example -- examples/lost-bytes.ts
import { Host, Simulation } from 'secseq';

const server = new Host({ kernel: 'v7', seed: 'server', sysctl: { tcp_syncookies: 2 } });
const client = new Host({ kernel: '6.1', seed: 'client' });

const sim = new Simulation({ rtt: '20ms' });
const listener = sim.listen(server, '198.51.100.7:443');

let toDrop = 2;
sim.intercept(({ kind, dport }) =>
  dport === 443 && kind !== 'syn' && toDrop-- > 0 ? 'drop' : undefined,
);

const connection = sim.connect(client, '192.0.2.1', '198.51.100.7:443');
connection.write('no ');
connection.write('dogs allowed');
sim.run();

for (const { elapsedNs, src, flags, seq, payload, lost } of sim.segments) {
  const text = JSON.stringify(new TextDecoder().decode(payload));
  console.log(
    `${elapsedNs / 1e6} ms  ${src}  ${flags}  seq ${seq}  ${text}${lost ? '  (lost)' : ''}`,
  );
}
for (const { received, agreement } of listener.accepted) {
  console.log(
    `The server read "${new TextDecoder().decode(received)}", and took the MSS to be ${agreement?.mss}.`,
  );
}
