import { readFileSync } from 'node:fs';
import { Host, runScript } from '../../src/index.js';
import { fixture } from './files.js';

export const runOn = (kernel, text, options = {}) =>
  runScript(text, new Host({ kernel, seed: 'scripts' }), options);

export const ownScript = (name) => readFileSync(fixture('scripts', `${name}.pkt`), 'utf8');

/** One line, which opens socket 3. */
export const SOCKET = '0 socket(..., SOCK_STREAM, IPPROTO_TCP) = 3\n';

/** Seven lines, which leave a connection as socket 4. */
export const server = ({ rtt = 0.1, options = 'mss 1000,nop,nop,sackOK' } = {}) => `${SOCKET}\
+0 bind(3, ..., ...) = 0
+0 listen(3, 8) = 0
+0 < S 0:0(0) win 65535 <${options}>
+0 > S. 0:0(0) ack 1 <...>
+${rtt} < . 1:1(0) ack 1 win 65535
+0 accept(3, ..., ...) = 4
`;
