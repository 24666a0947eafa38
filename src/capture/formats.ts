import { viewOf } from '../core/bytes.js';
import { Pcap, isPcap } from './pcap.js';
import { Pcapng, isPcapng } from './pcapng.js';

export type CaptureFormat = typeof Pcap | typeof Pcapng;

/** The container of the file that begins with `start`, or null if that is no capture. */
export function captureFormatOf(start: Uint8Array): CaptureFormat | null {
  if (start.length < 4) return null;
  const view = viewOf(start);
  return isPcap(view) ? Pcap : isPcapng(view) ? Pcapng : null;
}
