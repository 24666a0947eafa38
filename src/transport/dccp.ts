// DCCP's handshake (RFC 4340, 8.1): Request, Response, Ack. Every packet takes a new number.
import { reversed, type Tuple } from '../inet/address.js';
import { DCCP_SPACE } from '../inet/sequence.js';
import type { DccpPacket, Segment } from '../wire/segment.js';
import { Client } from './client.js';
import type { Origin } from './device.js';
import { RequestQueue } from './request-queue.js';
import { backoff, resetFor } from './segments.js';
import type { Socket, Stack } from './stack.js';

/** DCCP_TIMEOUT_INIT */
const FIRST_TIMEOUT_SECONDS = 3;
/** The default of net.dccp.default.request_retries. */
const REQUEST_RETRIES = 6;

/** One end's numbers. */
class Numbering {
  private sent = 0;
  /** The greatest number received. */
  ack = 0;

  constructor(
    private readonly tuple: Tuple,
    private readonly isn: number,
  ) {}

  next(type: DccpPacket['type']): DccpPacket {
    return {
      proto: 'dccp',
      tuple: this.tuple,
      type,
      seq: DCCP_SPACE.add(this.isn, this.sent++),
      ack: this.ack,
    };
  }

  wasSent(seq: number): boolean {
    const index = DCCP_SPACE.ahead(seq, this.isn);
    return index >= 0 && index < this.sent;
  }
}

export class DccpClient extends Client {
  private readonly numbers = new Numbering(this.tuple, this.isn);

  constructor(stack: Stack, tuple: Tuple) {
    super(stack, 'dccp', tuple);
  }

  receive(segment: Segment): void {
    const { type, seq, ack, tuple } = segment as DccpPacket;
    const { device } = this.stack;
    if (type === 'request' || !this.numbers.wasSent(ack))
      return device.count('badAckNumber', tuple);
    if (type === 'response') {
      this.numbers.ack = seq;
      device.send(this.numbers.next('ack'), null);
      if (this.state === 'connecting') this.settle('established');
    } else if (type === 'reset' && this.state === 'connecting') this.settle('refused');
    else device.count(type === 'reset' ? 'connectionReset' : 'unexpected', tuple);
  }

  protected opening(): Segment {
    return this.numbers.next('request');
  }

  protected timeoutSeconds(repeats: number): number {
    return backoff(FIRST_TIMEOUT_SECONDS, repeats);
  }

  protected get maxRepeats(): number {
    return REQUEST_RETRIES;
  }
}

export class DccpListener implements Socket {
  readonly queue: RequestQueue<Numbering>;
  onAccept: ((own: Tuple) => void) | null = null;

  constructor(
    private readonly stack: Stack,
    backlog: number,
  ) {
    stack.kernel.requireProto('dccp');
    this.queue = new RequestQueue(stack, backlog, FIRST_TIMEOUT_SECONDS, (request) =>
      this.respond(request, 'retransmit'),
    );
  }

  receive(segment: Segment): void {
    const { type, seq, ack, tuple } = segment as DccpPacket;
    const { device } = this.stack;
    const request = this.queue.find(tuple);
    if (type === 'request') return this.onRequest(tuple, seq, request);
    if (type === 'ack' && request?.wasSent(ack)) return this.accept(tuple);
    if (type === 'reset') {
      this.queue.remove(tuple);
      return device.count(request ? 'requestReset' : 'unexpected', tuple);
    }
    device.count(request ? 'badAckNumber' : 'strayAck', tuple);
    device.send(resetFor(segment), null);
  }

  private onRequest(tuple: Tuple, seq: number, known: Numbering | undefined): void {
    const { clock, device, kernel } = this.stack;
    device.count('synsReceived', tuple);
    if (!known && this.queue.inet_csk_reqsk_queue_is_full())
      return device.count('queueFull', tuple); // Linux has no DCCP cookies.
    const own = reversed(tuple);
    const request = known ?? new Numbering(own, kernel.isn('dccp', own, clock.timeNs));
    request.ack = seq;
    if (!known) this.queue.add(tuple, request);
    this.respond(request, known ? 'retransmit' : 'isn');
  }

  private respond(request: Numbering, origin: Origin): void {
    const response = request.next('response');
    if (origin === 'retransmit') this.stack.device.count('retransmissions', response.tuple);
    this.stack.device.send(response, origin);
  }

  private accept(tuple: Tuple): void {
    this.queue.remove(tuple);
    this.stack.register('dccp', reversed(tuple), { receive: () => undefined }); // No data is modelled.
    this.stack.device.count('established', tuple);
    this.onAccept?.(reversed(tuple));
  }
}
