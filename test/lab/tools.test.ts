// The simulator's page and the capture page, against the commands that they stand for.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { beforeEach, describe, expect, test } from 'vitest';
import { rowsOf, secseq } from '../support/cli.js';
import { ROOT, fixture, scratch } from '../support/files.js';
import { runTool, tools } from '../support/tools.js';
import { readerOf, writeLab } from './browser.js';

const file = (path) => [path.split('/').at(-1), readFileSync(path)];

describe.skipIf(!tools.chromium)('in Chromium', () => {
  const reader = readerOf(writeLab());
  const column = (name) => reader.texts(`.rows td[data-label="${name}"]`);

  describe('the simulator', () => {
    beforeEach(() => reader.open('simulator'));

    test("steps through each side's states, as RFC 9293 has them for an open and a close", async () => {
      const [script, kernel] = [new Set(), new Set()];
      await reader.press('First step');
      const [, steps] = /of (\d+)/.exec(await reader.text('.standing p'));
      for (let step = 1; step <= Number(steps); step++) {
        await reader.field('Step').fill(String(step));
        const sides = await reader.texts('.standing > div');
        [script, kernel].forEach((seen, i) => seen.add(/connection: (.*)/.exec(sides[i])?.[1]));
      }
      expect([...script].slice(1)).toEqual([
        'SYN-SENT',
        'ESTABLISHED',
        'CLOSE-WAIT',
        'LAST-ACK',
        'CLOSED',
      ]);
      expect([...kernel].slice(1)).toEqual([
        'SYN-RECV',
        'ESTABLISHED',
        'FIN-WAIT-1',
        'FIN-WAIT-2',
        'TIME-WAIT',
      ]);
    });

    test('runs an edit, marks the line that fails, and keeps the edit while an example is read', async () => {
      const edited = (await reader.field('Script').inputValue()).replace(
        '> . 1:1(0) ack 6',
        '> . 1:1(0) ack 5',
      );
      await reader.fill('Script', edited);
      expect(await reader.text('.outcome .verdict')).toMatch('failed at line 14');
      expect(await reader.text('.ladder .marked')).toMatch('line 14: . 1:1(0) ack 6');
      await reader.choose('Example', 'fast-open');
      expect(await reader.text('.outcome .verdict')).toBe('The script passed.');
      await reader.open('simulator&new=6.1');
      await reader.choose('Example', 'your own');
      expect(await reader.field('Script').inputValue()).toBe(edited);
    });

    test('saves the script as it stands, even while it cannot be read', async () => {
      await reader.fill('Script', '0 socket( // half');
      expect(await reader.text('.script [role=alert]')).toMatch(/Line 1, column \d+/);
      expect(String(await reader.download('Save the script'))).toBe('0 socket( // half');
    });

    test('takes a dropped script, and saves the pcap that its command writes', async () => {
      const [path, pcap] = [join(ROOT, 'examples/time-wait-takeover.pkt'), scratch()];
      await reader.drop(file(path));
      await reader.shows('.ladder', '65539');
      const [line] = await reader.texts('.commands code');
      secseq(line.replace('secseq ', '').replace('script.pkt', path).replace('script.pcap', pcap));
      expect(await reader.download('Download the pcap')).toEqual(readFileSync(pcap));
    });
  });

  describe('the capture page', () => {
    beforeEach(() => reader.open('start'));

    test.each(['handshakes.pcap.gz', 'two-sections.pcapng', 'excel-semicolons.csv'])(
      'replays a dropped %s on both kernels, side by side',
      async (name) => {
        await reader.drop(file(fixture('awkward', name)));
        await reader.shows('.verdict', name);
        const rows = rowsOf(['replay --seed demo --kernel 4.10,v7', [fixture('awkward', name)]]);
        for (const kernel of ['4.10', 'v7']) {
          const isns = rows.filter((row) => row.kernel === kernel).map(({ isn }) => String(isn));
          expect(await column(`isn ${kernel}`)).toEqual(isns);
        }
      },
    );

    test('shows every row, and saves what the command prints and plots', async () => {
      const [path, plot] = [fixture('audit', 'lehmer.pcap'), scratch()];
      const flags = '--seed demo --kernel 4.10,v7,6.8';
      await reader.drop(file(path));
      await reader.fill('Kernels', '4.10, v7, 6.8');
      await reader.choose('Rows a page', '100');
      const rows = rowsOf([`replay ${flags}`, [path]]).filter(({ kernel }) => kernel === '6.8');
      const isns = await column('isn 6.8');
      for (let page = 1; page < rows.length / 100; page++) {
        await reader.press('Later rows');
        isns.push(...(await column('isn 6.8')));
      }
      expect([rows.length > 100, isns]).toEqual([true, rows.map(({ isn }) => String(isn))]);

      const { bytes } = secseq([`replay ${flags} --plot`, [plot, 'lehmer.pcap']], {
        cwd: fixture('audit'),
      });
      expect(await reader.download('Save all rows as CSV')).toEqual(bytes);
      expect(await reader.download('Save the plots')).toEqual(readFileSync(plot));
      const dotsIn = (markup) => markup.match(/cx="[\d.]+" cy="[\d.]+"/g);
      expect(dotsIn(await reader.page.locator('main').innerHTML())).toEqual(
        dotsIn(readFileSync(plot, 'utf8')),
      );
    });

    test('verifies the recorded capture once it has the host file', async () => {
      await reader.open('replay');
      await reader.press('Use the recorded capture');
      expect(await reader.text('.outcome .verdict')).toMatch("add the sender's host file");
      await reader.press("Use the recording's host file");
      expect(await reader.text('.outcome > :is(.verdict.good, .list)')).toMatch(
        /secrets fit: 72 of 72 [^]*72 had the right ISN and 0 mismatched/,
      );
    });

    test("gives another boot's rows for each question, from two files dropped together", async () => {
      const [capture, host] = ['cookies.pcap', 'host.json'].map((name) =>
        fixture('boots', '4.10-x86_64', name),
      );
      await reader.drop(file(host), file(capture));
      await reader.shows('.verdict.good', 'secrets fit');
      for (const [question, words] of Object.entries({
        verify: ['verify --host', [host]],
        connections: ['connections'],
        servers: ['connections --summary'],
        audit: ['audit'],
      })) {
        await reader.choose('Question', question);
        const { stdout } = secseq([...words, [capture], '--format jsonl']);
        expect(String(await reader.download('Save as JSON Lines')), question).toBe(stdout);
        expect(await reader.text('.rows h2')).toMatch(` of ${stdout.trim().split('\n').length}`);
      }
    });

    test("a file's error is the command's, and names the file as text", async () => {
      const markup = '<img src=x onerror=alert(1)>';
      for (const contents of [
        '',
        `src,sport,dst,dport\n${markup},1,192.0.2.1,2`,
        'a,b\n1,2\n',
        'PK\x03\x04',
      ]) {
        const path = scratch(contents);
        const cause = secseq(['replay --seed demo', [path]])
          .stderr.split(`${path}: `)
          .at(-1)
          .trim();
        await reader.drop([markup, contents]);
        await reader.shows('.verdict.bad', `${markup}: ${cause}`);
      }
      await reader.drop([
        'mine.json',
        '{"format": 1, "kernel": "v7", "secrets": {"net_secret": "00"}}',
      ]);
      await reader.shows('.verdict.bad', 'the host file mine.json: net_secret');
      expect(await reader.page.locator('img').count()).toBe(0);
    });

    test.skipIf(!tools.zstd)('unpacks zstd, and checks its checksum', async () => {
      const plain = fixture('awkward', 'two-sections.pcapng');
      const packed = runTool('zstd', ['-c', '--check'], readFileSync(plain));
      await reader.drop(['whole.zst', packed]);
      await reader.shows('.verdict', 'whole.zst');
      expect(await column('isn v7')).toEqual(
        rowsOf(['replay --seed demo', [plain]]).map(({ isn }) => String(isn)),
      );
      packed[packed.length - 1] ^= 1;
      await reader.drop(['damaged.zst', packed]);
      await reader.shows('main', 'checksum');
    });

    test('keeps the rows of a UTF-16 table in two layers of gzip that is cut short', async () => {
      const table = Buffer.from(
        '\ufeffsrc,sport,dst,dport\n192.0.2.1,1,192.0.2.2,443\n',
        'utf16le',
      );
      await reader.drop(['cut.gz', gzipSync(gzipSync(table)).subarray(0, -1)]);
      await reader.shows('.verdict', 'cut.gz: 1 handshake packet');
      expect(await reader.text('.notes')).toMatch('the gzip stream is cut short');
    });
  });
});
