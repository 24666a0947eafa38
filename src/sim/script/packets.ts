// A script's packet lines as segments, still in the script's own numbers.
import { fromHex } from '../../core/bytes.js';
import { SecseqError, type Reporter } from '../../core/errors.js';
import type { Tuple } from '../../inet/address.js';
import { fastOpenKeys } from '../../kernel/fast-open-keys.js';
import { tcp_fastopen_cookie_gen } from '../../net/fastopen-cookie.js';
import type { Stack } from '../../transport/stack.js';
import type { TcpOption } from '../../wire/option-list.js';
import { ECN_MARKS, tcpSegment, type TcpSegment } from '../../wire/segment.js';
import { flagsOf } from './notation.js';
import type { CookieOption, Packet } from './syntax.js';
import { Unsupported } from './verdict.js';

const MAX_OPTION_BYTES = 40;
const MAX_PACKET_BYTES = 65535;

/** All of a script's data is zeros. */
export const ZEROS = new Uint8Array(2 ** 21);

function lengthOf(option: TcpOption): number {
  if (option.kind === 'sack') return 2 + 8 * option.blocks.length;
  if (option.kind === 'fastOpen') return option.cookie.length + (option.isExperimental ? 4 : 2);
  return { nop: 1, other: 1, sackOK: 2, wscale: 3, mss: 4, timestamps: 10 }[option.kind];
}

/** packetdrill's suite leaves this name to its runner, since it depends on the key and addresses. */
function validCookie({ kernel, profile }: Stack, own: Tuple, reporter: Reporter): Uint8Array {
  const [key] = fastOpenKeys(kernel.config);
  const cookie = tcp_fastopen_cookie_gen(profile.fastOpenCookie, key, own.dst, own.src);
  if (!cookie) throw new Unsupported('a value for TFO_COOKIE, since this kernel gives no cookie');
  reporter.note(
    'TFO_COOKIE is not defined, so it stands for the cookie that the model itself computes; -D TFO_COOKIE=HEX tests a given one',
  );
  return cookie;
}

/** `own` has the kernel first. */
export function segmentOf(
  packet: Packet,
  own: Tuple,
  stack: Stack,
  reporter: Reporter,
): TcpSegment {
  const withCookie = ({ hex, isExperimental }: CookieOption): TcpOption => ({
    kind: 'fastOpen',
    cookie: hex === 'TFO_COOKIE' ? validCookie(stack, own, reporter) : fromHex('the cookie', hex),
    isExperimental,
  });
  const { flags, seq, ack, window, length, mark } = packet;
  const listed = packet.options === 'any' ? [] : packet.options;
  const options = listed.map((option) => (option.kind === 'cookie' ? withCookie(option) : option));
  const optionBytes = options.reduce((sum, option) => sum + lengthOf(option), 0);
  if (optionBytes > MAX_OPTION_BYTES)
    throw new SecseqError(`the options take ${optionBytes} bytes, and a segment has room for 40`);
  if (40 + 4 * Math.ceil(optionBytes / 4) + length > MAX_PACKET_BYTES)
    throw new SecseqError(`${length} bytes of data do not fit in an IP packet`);
  const ecn = ECN_MARKS[mark === 'ect01' ? 'ect0' : (mark ?? 'noecn')];
  const payload = ZEROS.subarray(0, length);
  return tcpSegment(own, flagsOf(flags), seq, ack, window ?? 0, options, payload, ecn);
}
