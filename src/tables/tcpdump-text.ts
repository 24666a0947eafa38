// What tcpdump prints. With -v, -X or a tunnel, one packet takes several lines.
import { SecseqError } from '../core/errors.js';
import { quote } from '../core/text.js';
import { Cells } from './cells.js';
import { mapColumns } from './columns.js';
import { Header } from './header.js';
import { memoize } from './memoize.js';
import { Char, backTo, skipDigits } from './scan.js';
import type { Emit, Syntax } from './syntax.js';

const NAMES = 'src sport dst dport seq_raw ack_raw mss tsecr flags kind frame time'.split(' ');
const HEADER = new Header(NAMES, mapColumns(NAMES, []) ?? {});

/** An optional packet number (-#), then the time in any of the -t styles. */
const STAMP = /^ {0,8}(?:\d+ +)??((?:\d{4}-\d\d-\d\d )?\d+:\d\d:\d\d\.\d+|\d+\.\d{6,9}) /;
const BANNER = /^(tcpdump: |reading from file|listening on|dropped privs|\^C|\d+ packets? )/;
/** Few lines have one of these, so the others are spared a search for each. */
const RARE = /VXLAN|OTV|ICMP|DCCP|: tcp \d/;
/** Looks back from the colon for two ends in numbers. */
const NUMERIC_ENDS =
  /(?<= (?:[\d.]+|[\da-f]*:[\da-f:]*)\.\d+ > (?:[\d.]+|[\da-f]*:[\da-f:]*)\.\d+)/y;
const FLAGS = /: Flags \[([^\]]*)\](?:, | \[)/y;
const knownFlags = memoize((flags) => flags.replace(/none|e/, ''));
/** Each ends in the first digit of its number. */
const NUMBERS = [/ seq \d/g, / ack \d/g, /\bmss \d/g, / ecr \d/g];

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

function from(index: number, pattern: RegExp): RegExp {
  pattern.lastIndex = index;
  return pattern;
}

/** A tunnel's inner packet comes last. Searching forwards is several times as fast. */
function lastFlagsIn(text: string): number {
  let last = -1;
  for (let at; (at = text.indexOf(': Flags [', last + 1)) >= 0;) last = at;
  return last;
}

/** Adds the addresses and ports that stand before `colon`, if there are any. */
function addEnds(cells: Cells, text: string, colon: number): boolean {
  if (!from(colon, NUMERIC_ENDS).test(text)) {
    const [source, arrow, target] = endsIn(text.slice(0, colon));
    if (arrow !== '>') return false;
    for (const cell of [source, target].flatMap(splitEndpoint)) cells.addText(cell);
    return true;
  }
  const arrow = backTo(Char.Space, cells.codes, colon) - 1;
  for (const end of [arrow - 1, colon]) {
    const dot = backTo(Char.Dot, cells.codes, end);
    cells.addSpan(backTo(Char.Space, cells.codes, dot), dot);
    cells.addSpan(dot + 1, end);
  }
  return true;
}

export class TcpdumpText implements Syntax {
  private readonly cells = new Cells();
  private frame = 0;
  private time = '';
  private hasStamps = false;
  private isIcmp = false;
  private tunnelFollows = false;

  constructor(private readonly emit: Emit) {}

  line(whole: string, number: number): void {
    const text = whole.slice(0, 2000);
    if (text.trim() === '' || BANNER.test(text)) return;
    this.followPackets(text);
    const isRare = RARE.test(text);
    this.tunnelFollows = isRare && /: (VXLAN|OTV), /.test(text);
    // With -v, the packet that an ICMP error quotes is printed in full.
    this.isIcmp ||= isRare && /\bICMP6?[, ]/.test(text);
    if (isRare && / > \S+: tcp \d+$/.test(text))
      throw new SecseqError('tcpdump -q prints no TCP flags; run it without -q');
    const colon = Math.max(lastFlagsIn(text), isRare ? text.indexOf(': DCCP') : -1);
    if (colon < 0 || this.isIcmp) return;

    const flags = from(colon, FLAGS).exec(text)?.[1] ?? '';
    const kind = (isRare && /DCCP-(Request|Response)/.exec(text.slice(colon))?.[1]) || '';
    const { cells } = this;
    cells.load(text);
    if (!(flags || kind) || !addEnds(cells, text, colon)) return;
    for (const pattern of NUMBERS) {
      const start = from(colon, pattern).test(text) ? pattern.lastIndex - 1 : text.length;
      cells.addSpan(start, skipDigits(cells.codes, start));
    }
    // Without -S, only the first two segments have their numbers printed in full.
    if (!flags.includes('S') && !kind && Number(cells.text(NAMES.indexOf('ack_raw'))) < 65536) {
      cells.length = NAMES.indexOf('seq_raw');
      while (cells.length <= NAMES.indexOf('tsecr')) cells.addSpan(0, 0);
    }
    cells.addText(knownFlags(flags));
    cells.addText(kind);
    cells.addText(String(this.frame));
    cells.addText(this.time);
    this.emit(HEADER, cells, number);
  }

  /** Notes the number and time of a packet that starts on this line. */
  private followPackets(text: string): void {
    const stamp = STAMP.exec(text)?.[1];
    this.hasStamps ||= stamp !== undefined;
    const numbered = /^ {0,8}(\d+) {2}\S/.exec(text)?.[1];
    const startsPacket = this.hasStamps
      ? stamp !== undefined
      : (numbered !== undefined || /^\S/.test(text)) &&
        /^[A-Z]{3,5},? \w|\w > \w|\bIP6? /.test(text) &&
        !this.tunnelFollows;
    if (!startsPacket) return;
    this.frame = Number(numbered ?? this.frame + 1);
    this.time = stamp ?? '';
    this.isIcmp = false;
  }
}
