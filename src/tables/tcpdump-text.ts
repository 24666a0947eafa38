// What tcpdump prints. With -v, -X or a tunnel, one packet takes several lines.
import { SecseqError } from '../core/errors.js';
import { quote } from '../core/text.js';
import { mapColumns } from './columns.js';
import { Header } from './header.js';
import type { Emit, Syntax } from './syntax.js';

const NAMES = [
  'frame',
  'time',
  'src',
  'sport',
  'dst',
  'dport',
  'flags',
  'kind',
  'seq_raw',
  'ack_raw',
  'mss',
  'tsecr',
];
const HEADER = new Header(NAMES, mapColumns(NAMES, []) ?? {});

/** An optional packet number (-#), then the time in any of the -t styles. */
const STAMP = /^ {0,8}(?:\d+ +)??((?:\d{4}-\d\d-\d\d )?\d+:\d\d:\d\d\.\d+|\d+\.\d{6,9}) /;
const BANNER = /^(tcpdump: |reading from file|listening on|dropped privs|\^C|\d+ packets? )/;

export function looksLikeTcpdump(text: string): boolean {
  const start = text.slice(0, 400);
  return /(^|\s)IP6? (\(tos |\((class|flowlabel|hlim) |\S+ > \S+: )|: Flags \[|(^|\s)ARP, |\bethertype \S+ \(0x/.test(
    start,
  );
}

export const hasTcpdumpStamp = (text: string): boolean => STAMP.test(text);

function splitEndpoint(text: string): [string, string] {
  const dot = text.lastIndexOf('.');
  const [address, port] = [text.slice(0, dot), text.slice(dot + 1)];
  if (/^\d+$/.test(port) && /^[\d.]+$|:/.test(address)) return [address, port];
  throw new SecseqError(
    `${quote(text)} has a host or service name in place of a number; run tcpdump with -nn`,
  );
}

/** After an extension header or AH, the ports stand apart: `a > b: DSTOPT 36951 > 80`. */
function endsIn(text: string): string[] {
  const words = text.split(/\s+/);
  const [from, arrow, to] = words.slice(-3);
  const outer = words.lastIndexOf('>', -3);
  if (outer < 1 || !/^[\w-]+$/.test(to)) return [from, arrow, to];
  const port = /[\w-]*$/.exec(from)?.[0];
  return [`${words[outer - 1]}.${port}`, arrow, `${words[outer + 1].replace(/:$/, '')}.${to}`];
}

export class TcpdumpText implements Syntax {
  private frame = 0;
  private time = '';
  private hasStamps = false;
  private isIcmp = false;
  private tunnelFollows = false;

  constructor(private readonly emit: Emit) {}

  line(whole: string, number: number): void {
    const text = whole.slice(0, 2000);
    if (text.trim() === '' || BANNER.test(text)) return;
    const stamp = STAMP.exec(text)?.[1];
    this.hasStamps ||= stamp !== undefined;
    const numbered = /^ {0,8}(\d+) {2}\S/.exec(text)?.[1];
    const startsPacket =
      (numbered !== undefined || /^\S/.test(text)) &&
      /^[A-Z]{3,5},? \w|\w > \w|\bIP6? /.test(text) &&
      !this.tunnelFollows;
    if (this.hasStamps ? stamp !== undefined : startsPacket) {
      this.frame = Number(numbered ?? this.frame + 1);
      this.time = stamp ?? '';
      this.isIcmp = false;
    }
    this.tunnelFollows = /: (VXLAN|OTV), /.test(text);
    // With -v, the packet that an ICMP error quotes is printed in full.
    this.isIcmp ||= /\bICMP6?[, ]/.test(text);
    if (/ > \S+: tcp \d+$/.test(text))
      throw new SecseqError('tcpdump -q prints no TCP flags; run it without -q');
    const marker = Math.max(text.lastIndexOf(': Flags ['), text.indexOf(': DCCP'));
    if (marker < 0 || this.isIcmp) return;

    const [from, arrow, to] = endsIn(text.slice(0, marker));
    const rest = text.slice(marker);
    const flags = /^: Flags \[([^\]]*)\](, | \[)/.exec(rest)?.[1] ?? '';
    const kind = /DCCP-(Request|Response)/.exec(rest)?.[1] ?? '';
    if (arrow !== '>' || !(flags || kind)) return;
    const numbers = [/ seq (\d+)/, / ack (\d+)/, /\bmss (\d+)/, / ecr (\d+)/].map(
      (pattern) => pattern.exec(rest)?.[1] ?? '',
    );
    // Without -S, only the first two segments have their numbers printed in full.
    if (!flags.includes('S') && !kind && Number(numbers[1]) < 65536) numbers.fill('');
    const cells = [
      String(this.frame),
      this.time,
      ...splitEndpoint(from),
      ...splitEndpoint(to),
      flags.replace(/none|e/, ''),
      kind,
      ...numbers,
    ];
    this.emit(HEADER, cells, number);
  }
}
