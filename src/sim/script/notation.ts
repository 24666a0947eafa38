// Segments as a script writes them, such as `S. 0:0(0) ack 1 <mss 1460>`.
import { toHex } from '../../core/bytes.js';
import { keysOf } from '../../core/text.js';
import { TCP_SPACE } from '../../inet/sequence.js';
import { formatOption, type TcpOption } from '../../wire/option-list.js';
import { ECN_MARKS, type TcpSegment } from '../../wire/segment.js';
import { TCP_FLAGS } from '../../wire/tcp-flags.js';
import type { Packet } from './syntax.js';

const { ACK, CWR, ECE, FIN, PSH, RST, SYN } = TCP_FLAGS;
const LETTERS = Object.entries({ S: SYN, F: FIN, R: RST, P: PSH, E: ECE, W: CWR, '.': ACK });

export function flagsOf(letters: string): number {
  return LETTERS.reduce(
    (flags, [letter, bit]) => (letters.includes(letter) ? flags | bit : flags),
    0,
  );
}

function spellOption(option: TcpOption): string {
  if (option.kind === 'other') return 'eol';
  if (option.kind !== 'fastOpen') return formatOption(option);
  return `${option.isExperimental ? 'FOEXP' : 'FO'} ${toHex(option.cookie)}`.trim();
}

/** What a line asks for, of the things that it may leave open. */
type Detail = Partial<Pick<Packet, 'mark' | 'window' | 'options'>>;

function spellMark(ecn: number, asked: Detail['mark']): string | false {
  const mark = keysOf(ECN_MARKS)[ecn];
  if (asked === 'ect01' && mark.startsWith('ect')) return '[ect01]';
  return (asked === undefined ? mark !== 'noecn' : asked !== null) && `[${mark}]`;
}

/** What the line `like` leaves open is left out, so two segments fit it alike if they spell alike. */
export function spell(segment: TcpSegment, like: Detail = {}): string {
  const { flags, seq, ack, window, options, payload } = segment;
  const list = like.options === 'any' ? '...' : options.map(spellOption).join(',');
  return [
    spellMark(segment.ecn, like.mark),
    LETTERS.map(([letter, bit]) => (flags & bit ? letter : '')).join('') || '-',
    `${seq}:${TCP_SPACE.add(seq, payload.length)}(${payload.length})`,
    (flags & ACK || ack !== 0) && `ack ${ack}`,
    like.window !== null && `win ${window}`,
    list !== '' && `<${list}>`,
  ]
    .filter(Boolean)
    .join(' ');
}
