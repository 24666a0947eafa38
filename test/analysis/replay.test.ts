import { expect, test } from 'vitest';
import { Host } from '../../src/index.js';
import { readHostFile, replayFile } from '../../src/node/index.js';
import { PACKET_FIELDS, csvLine } from '../../src/wire/rows.js';
import { BOOTS, capturesOf, collect, fixture, listener, pick, recorded } from '../support/files.js';

test.each(BOOTS)('replay gives what %s recorded', async (boot) => {
  const host = new Host(await readHostFile(fixture('boots', boot, 'host.json')));
  for (const file of capturesOf(boot)) {
    const rows = await collect(
      replayFile(fixture('boots', boot, file), host, {
        predict: ['hash', 'ts_offset', 'port_offset', 'cookie'],
      }),
    );
    const expected = recorded(boot, file).map((line) => {
      const known =
        line.origin === 'isn'
          ? ['hash', 'ts_offset', 'port_offset'].filter((key) => line[key] != null)
          : [];
      return {
        ...pick(line, [...PACKET_FIELDS, ...known]),
        ...(line.origin === 'cookie' && { cookie: line.seq }),
      };
    });
    expect(rows).toMatchObject(expected);
  }
});
