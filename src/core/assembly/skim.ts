// The common case of wire/capture: little-endian records of plain TCP, UDP or ICMP over Ethernet.
// It stops at the first record that is anything else, and the dissector takes that one.
import { Column, MAX_ROWS, NUMBERS, RECORD_BYTES, ROW_BYTES, Record, TUPLES } from './rows';

/** After each call: the packets passed and the rows made, as two i32. */
export const TALLY = memory.data(8, 8);

const BORING: usize = 0;
const UNUSUAL: usize = 1;

@inline function be16(at: usize): u32 { return bswap(load<u16>(at)) as u32; }

/** Where the TCP header of a SYN starts, or one of the two values above. */
@inline
function findSyn(frame: usize, captured: u32): usize {
  if (captured < 54) return UNUSUAL;
  const type = be16(frame + 12), first = load<u8>(frame, 14);
  let protocol: u32, length: u32, transport: usize;
  if (type == 0x0800 && first == 0x45 && (be16(frame + 20) & 0x1fff) == 0) {
    protocol = load<u8>(frame, 23);
    length = be16(frame + 16) - 20;
    transport = frame + 34;
  } else if (type == 0x86dd && first >> 4 == 6 && captured >= 74) {
    protocol = load<u8>(frame, 20);
    length = be16(frame + 18);
    transport = frame + 54;
  } else return UNUSUAL;
  if ((length as i32) < 14) return UNUSUAL;
  if (protocol == 6) return load<u8>(transport, 13) & 2 ? transport : BORING;
  // Every tunnel that we follow has a port from 2048 to 8703.
  if (protocol == 17) return be16(transport + 2) - 2048 > 6655 ? BORING : UNUSUAL;
  return protocol == 1 || protocol == 58 ? BORING : UNUSUAL;
}

@inline
function addRow(row: i32, frame: usize, tcp: usize, number: f64, ticks: u64, tickNs: u32): void {
  const record = TUPLES + row * RECORD_BYTES, numbers = NUMBERS + row * ROW_BYTES;
  const isIpv4 = tcp - frame == 34;
  v128.store(record, v128.load(tcp - (isIpv4 ? 8 : 32)), Record.Src);
  v128.store(record, v128.load(tcp - (isIpv4 ? 4 : 16)), Record.Dst);
  store<u32>(record, load<u32>(tcp), Record.Sport);
  store<u8>(record, isIpv4 ? 4 : 6, Record.Family);
  const flags = load<u8>(tcp, 13), ns = ticks * tickNs;
  const seconds = ns / 1_000_000_000;
  store<f64>(numbers, number, Column.Frame);
  store<f64>(numbers, seconds as i64 as f64, Column.Seconds);
  store<f64>(numbers, (ns - seconds * 1_000_000_000) as i32 as f64, Column.Nanoseconds);
  store<f64>(numbers, ((flags >> 4) & 1) as f64, Column.Kind);
  store<f64>(numbers, bswap(load<u32>(tcp, 4)) as f64, Column.Seq);
  store<f64>(numbers, bswap(load<u32>(tcp, 8)) as f64, Column.Ack);
  store<f64>(numbers, flags as f64, Column.Flags);
  store<f64>(numbers, NaN, Column.Sack);
}

/** Gives the address of the first record that it did not take. */
export function skim(start: usize, end: usize, isPcapng: bool, tickNs: u32, lastFrame: f64, makesRows: bool): usize {
  const headerBytes: u32 = isPcapng ? 28 : 16;
  const ticksPerSecond = (1_000_000_000 / tickNs) as u64, maxTicks = u64.MAX_VALUE / tickNs;
  let at = start, packets = 0, rows = 0;
  while (end - at >= headerBytes && rows < MAX_ROWS) {
    const captured = load<u32>(at + headerBytes - 8), frame = at + headerBytes;
    const length = isPcapng ? load<u32>(at, 4) : 16 + captured;
    if ((captured as usize) > end - frame || (length as usize) > end - at) break;
    // An enhanced packet block, on interface 0, that is sound.
    if (isPcapng && (load<u32>(at) != 6 || load<u32>(at, 8) != 0 || length & 3 || length < captured + 32 || load<u32>(at + length - 4) != length)) break;
    const tcp = findSyn(frame, captured);
    if (tcp == UNUSUAL) break;
    if (tcp != BORING) {
      const ticks = isPcapng ? rotl(load<u64>(at, 12), 32) : (load<u32>(at) as u64) * ticksPerSecond + load<u32>(at, 4);
      if (!makesRows || ticks > maxTicks) break;
      addRow(rows++, frame, tcp, lastFrame + packets + 1, ticks, tickNs);
    }
    packets++;
    at += length;
  }
  store<i32>(TALLY, packets);
  store<i32>(TALLY, rows, 4);
  return at;
}
