// The real packet that the lab opens on: the first SYN of a recorded boot.
import hostFile from '../fixtures/boots/v7-x86_64/host.json';
import log from '../fixtures/boots/v7-x86_64/expected.jsonl?raw';
import captureUrl from '../fixtures/boots/v7-x86_64/tcp.pcap?url&inline';
import { fromBase64, viewOf } from '../src/core/bytes.js';
import { FILE_HEADER_BYTES } from '../src/wire/pcap-writer.js';

export const CAPTURE = fromBase64(captureUrl.slice(captureUrl.indexOf(',') + 1));

const first = JSON.parse(log.slice(0, log.indexOf('\n'))) as {
  src: string;
  sport: number;
  dst: string;
  dport: number;
  clock_ns: string;
};
const frameAt = FILE_HEADER_BYTES + 16;

export const RECORDED = {
  frame: CAPTURE.subarray(frameAt, frameAt + viewOf(CAPTURE).getUint32(frameAt - 8, true)),
  from: `${first.src}:${first.sport}`,
  to: `${first.dst}:${first.dport}`,
  /** The clock as the kernel read it. */
  time: `${first.clock_ns}ns`,
  kernel: hostFile.kernel,
  arch: hostFile.arch,
  key: hostFile.secrets.net_secret,
};
