// Building segments, and the windows that Linux puts in them.
import { reversed, type Tuple } from '../inet/address.js';
import { DCCP_SPACE, TCP_SPACE } from '../inet/sequence.js';
import type { HostConfig } from '../kernel/host-config.js';
import { NO_TCP_OPTIONS, TCP_FLAGS, type TcpOptions } from '../wire/packet.js';
import { NO_PAYLOAD, type Segment, type TcpSegment } from '../wire/segment.js';

const MTU = 1500;
const TIMESTAMP_OPTION_BYTES = 12;

/** TCP_RTO_MAX */
const MAX_TIMEOUT_SECONDS = 120;

export function backoff(firstSeconds: number, doublings: number): number {
  return Math.min(firstSeconds * 2 ** doublings, MAX_TIMEOUT_SECONDS);
}

export function linkMss({ src }: Tuple): number {
  return MTU - (src.length === 4 ? 40 : 60);
}

/** What a peer that sends no MSS is taken to have. */
export function defaultMss({ src }: Tuple): number {
  return src.length === 4 ? 536 : 1220;
}

export function tcpSegment(
  tuple: Tuple,
  flags: number,
  seq: number,
  ack: number,
  window: number,
  options: TcpOptions,
  payload = NO_PAYLOAD,
): TcpSegment {
  return { proto: 'tcp', tuple, seq, ack, flags, window, options, payload };
}

/** RFC 9293, 3.10.7.1, and RFC 4340, 8.3.1. */
export function resetFor(segment: Segment): Segment {
  const tuple = reversed(segment.tuple);
  if (segment.proto === 'dccp') {
    return {
      proto: 'dccp',
      tuple,
      type: 'reset',
      seq: segment.type === 'request' ? 0 : DCCP_SPACE.add(segment.ack, 1),
      ack: segment.seq,
    };
  }
  const { flags, seq, ack, payload } = segment;
  if (flags & TCP_FLAGS.ACK) return tcpSegment(tuple, TCP_FLAGS.RST, ack, 0, 0, NO_TCP_OPTIONS);
  const length = payload.length + (flags & TCP_FLAGS.SYN ? 1 : 0);
  return tcpSegment(
    tuple,
    TCP_FLAGS.RST | TCP_FLAGS.ACK,
    0,
    TCP_SPACE.add(seq, length),
    0,
    NO_TCP_OPTIONS,
  );
}

/** The part of a receive buffer that is not set aside for overhead. */
function tcp_win_from_space({ profile, sysctl }: HostConfig, buffer: number): number {
  const [{ scalingRatio }, scale] = [profile.initialWindow, sysctl.tcp_adv_win_scale];
  if (scalingRatio !== null) return Math.floor((buffer * scalingRatio) / 256);
  return scale > 0 ? buffer - (buffer >> scale) : buffer >> -scale;
}

/** A SYN-ACK leaves room in each segment for its timestamps. */
export function tcp_select_initial_window(
  config: HostConfig,
  mss: number,
  lessTimestamps: boolean,
): number {
  const space = tcp_win_from_space(config, config.sysctl.tcp_rmem[1]);
  const size = Math.max(1, mss - (lessTimestamps ? TIMESTAMP_OPTION_BYTES : 0));
  const whole = space > size ? space - (space % size) : space;
  const { maxSegments } = config.profile.initialWindow;
  const segments = size > 1460 ? Math.max(2, Math.floor((maxSegments * 1460) / size)) : maxSegments;
  return Math.min(whole, segments * size, 65535);
}

/** The least shift under which the largest receive buffer fits in 16 bits. */
export function windowScale({ sysctl }: HostConfig): number {
  const largest = Math.max(sysctl.tcp_rmem[2], sysctl.rmem_max);
  return Math.min(14, Math.max(0, 16 - Math.clz32(largest)));
}
