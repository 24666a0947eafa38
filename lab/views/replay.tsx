import { REPLAY_FIELDS } from '../../src/analysis/replay/fields.js';
import { Replayer } from '../../src/analysis/replay/replayer.js';
import { SecseqError } from '../../src/core/errors.js';
import { range } from '../../src/core/integers.js';
import { plural, printable } from '../../src/core/text.js';
import { FORMATS } from '../../src/io/formats.js';
import { configureHost, type HostConfig } from '../../src/kernel/host-config.js';
import { PacketBatch } from '../../src/wire/batch.js';
import { pickFields, rowsOf } from '../../src/wire/fields.js';
import { Table } from '../blocks.js';
import { readFile } from '../read-file.js';
import { CAPTURE } from '../recording.js';
import { redraw } from '../state.js';
import { ARCH, SEED, command, kernelField, type View } from '../view.js';

const ROWS_SHOWN = 200;
const FIELDS = [
  'frame',
  'kind',
  'seq',
  'isn',
  'ts_offset',
  'src',
  'sport',
  'dst',
  'dport',
] as const;

interface Opened {
  readonly name: string;
  readonly packets: PacketBatch;
  readonly messages: Set<string>;
  total: number;
  error?: string;
}

/** The one piece of state that a link cannot hold. */
let opened: Opened | null = null;

export async function openFile(file: File): Promise<void> {
  const reading: Opened = {
    name: printable(file.name),
    packets: new PacketBatch(),
    messages: new Set(),
    total: 0,
  };
  const remember = (message: string): void => void reading.messages.add(message);
  try {
    for await (const batch of readFile(file, { warn: remember, note: remember })) {
      const room = ROWS_SHOWN - reading.packets.length;
      reading.packets.append(batch, range(Math.min(batch.length, room)));
      reading.total += batch.length;
    }
  } catch (error) {
    reading.error = error instanceof SecseqError ? error.message : 'the file could not be read';
  }
  opened = reading;
  redraw();
}

function replayed(kept: PacketBatch, host: HostConfig): string[][] {
  const packets = new PacketBatch(); // A batch holds on to every column that is worked out for it.
  packets.append(kept, range(kept.length));
  const ignore = (): void => undefined;
  const [batch] = new Replayer([host], undefined, { warn: ignore, note: ignore }).replay(packets);
  return rowsOf(pickFields(REPLAY_FIELDS, FIELDS), batch).map((row) =>
    Object.values(row).map(FORMATS.table.spell),
  );
}

export const replayView: View = {
  id: 'replay',
  tab: 'Your capture',
  title: 'Replay a capture of your own',
  fields: { kernel: kernelField('Kernel', 'v7'), arch: ARCH, seed: SEED },

  show({ kernel, arch, seed }) {
    const host = configureHost({ kernel, arch, seed });
    return {
      content: (
        <>
          <p>
            For each handshake packet, <code>seq</code> is the number in the file and{' '}
            <code>isn</code> is what this kernel would have chosen at that instant. They agree only
            if you have the sender's secrets, and these are simulated.
          </p>
          <div class="drop">
            <label>
              Drop a pcap or pcapng anywhere on this page, or choose one:{' '}
              <input
                type="file"
                onChange={({ currentTarget: { files } }) => void (files?.[0] && openFile(files[0]))}
              />
            </label>
            <button onClick={() => void openFile(new File([CAPTURE], 'tcp.pcap'))}>
              Use the recorded capture
            </button>
          </div>
          {opened?.error && (
            <p role="alert" class="verdict bad">
              {opened.name}: {opened.error}
            </p>
          )}
          {opened && !opened.error && (
            <>
              <p role="status" class="verdict">
                {opened.name}: {plural(opened.total, 'handshake packet')}
                {opened.total > ROWS_SHOWN && `; the first ${ROWS_SHOWN} are shown`}
                {[...opened.messages].map((message) => `; ${message}`)}
              </p>
              <Table columns={FIELDS} rows={replayed(opened.packets, host)} />
            </>
          )}
        </>
      ),
      commands: [
        command('replay', [opened?.name ?? 'FILE'], { fields: FIELDS.join(), kernel, arch, seed }),
      ],
    };
  },
};
