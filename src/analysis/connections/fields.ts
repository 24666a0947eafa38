// What connections prints of an attempt.
import { keysOf } from '../../core/text.js';
import {
  integer,
  oneName,
  orNull,
  pickFields,
  text,
  type Field,
  type Fields,
  type RowOf,
} from '../../wire/fields.js';
import type { Column } from '../../wire/columns.js';
import { PACKET_FIELDS } from '../../wire/packet-fields.js';
import { OUTCOMES, listFindings } from './findings.js';
import type { AttemptRows } from './rows.js';

type ColumnOf = (rows: AttemptRows) => Float64Array;

const number = (help: string, column: ColumnOf): Field<AttemptRows, number | null> =>
  orNull(integer(help, column));

const truth = (help: string, column: ColumnOf): Field<AttemptRows, boolean | null> =>
  orNull(oneName(help, [false, true], column));

/** Few of the possible lists turn up, so those that do are the column's names. */
function findingLists({ findings, length }: AttemptRows): Column {
  const [lists, values] = [[] as number[], new Float64Array(length)];
  for (let row = 0; row < length; row++) {
    const index = lists.indexOf(findings[row] | 0);
    values[row] = index < 0 ? lists.push(findings[row] | 0) - 1 : index;
  }
  return { type: 'name', values, names: lists.map(listFindings) };
}

export const ATTEMPT_FIELDS = {
  ...pickFields(PACKET_FIELDS, ['frame', 'time_ns', 'proto', 'src', 'sport', 'dst', 'dport']),
  outcome: oneName(OUTCOMES.join(', '), OUTCOMES, ({ outcome }: AttemptRows) => outcome),
  syns: integer('how many SYNs the client sent', ({ syns }: AttemptRows) => syns),
  syn_acks: integer('how many SYN-ACKs the server sent', ({ synAcks }: AttemptRows) => synAcks),
  handshake_ns: number('from the first SYN to the final ACK', ({ handshakeNs }) => handshakeNs),
  mss: number('the smaller of the two maximum segment sizes', ({ mss }) => mss),
  client_wscale: number("the client's window scale, if agreed", ({ clientWscale }) => clientWscale),
  server_wscale: number("the server's window scale, if agreed", ({ serverWscale }) => serverWscale),
  sack: truth('whether SACK was agreed', ({ sack }) => sack),
  timestamps: truth('whether timestamps were agreed', ({ timestamps }) => timestamps),
  ecn: truth('whether ECN was agreed', ({ ecn }) => ecn),
  isn_gap: number(
    "on a reused tuple, the ISN less the old connection's next number",
    ({ isnGap }) => isnGap,
  ),
  findings: { help: 'what was unusual, as names parted by spaces', column: findingLists } as Field<
    AttemptRows,
    string
  >,
  reason: text('the likely cause, and what to look at', ({ reason }: AttemptRows) => reason),
  file: {
    help: 'the file with the first SYN; shown if there are several',
    column: ({ file, files }) => ({ type: 'name', values: file, names: files }),
  } as Field<AttemptRows, string>,
} satisfies Fields<AttemptRows>;

export type AttemptField = keyof typeof ATTEMPT_FIELDS;
export type ConnectionRow = Omit<RowOf<typeof ATTEMPT_FIELDS>, 'file'> & { file?: string };

export function defaultFields(files: readonly string[]): AttemptField[] {
  return keysOf(ATTEMPT_FIELDS).filter((name) => name !== 'file' || files.length > 1);
}
