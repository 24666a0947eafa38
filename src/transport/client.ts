// What opening a connection is in both protocols: send, wait, send again, give up.
import type { Proto, Tuple } from '../inet/address.js';
import type { Segment } from '../wire/segment.js';
import { cancel, type Timer } from './device.js';
import type { Socket, Stack } from './stack.js';

export type ClientState = 'connecting' | 'established' | 'refused' | 'timed out';

export abstract class Client implements Socket {
  state: ClientState = 'connecting';
  /** Called once, when the state leaves `connecting`. */
  onSettled: (() => void) | null = null;
  protected readonly isn: number;
  private timer: Timer | null = null;

  constructor(
    protected readonly stack: Stack,
    private readonly proto: Proto,
    readonly tuple: Tuple,
  ) {
    this.isn = stack.kernel.isn(proto, tuple, stack.clock.timeNs);
  }

  open(): void {
    this.stack.register(this.proto, this.tuple, this);
    this.attempt(0);
  }

  abstract receive(segment: Segment): void;
  protected abstract opening(repeats: number): Segment;
  protected abstract timeoutSeconds(repeats: number): number;
  protected abstract get maxRepeats(): number;

  protected settle(state: Exclude<ClientState, 'connecting'>): void {
    cancel(this.timer);
    this.state = state;
    if (state !== 'established') {
      this.stack.forget(this.proto, this.tuple);
      this.stack.device.count(
        state === 'refused' ? 'connectRefused' : 'connectTimedOut',
        this.tuple,
      );
    }
    this.onSettled?.();
  }

  private attempt(repeats: number): void {
    const { device } = this.stack;
    if (repeats > this.maxRepeats) return this.settle('timed out');
    if (repeats > 0) device.count('retransmissions', this.tuple);
    device.send(this.opening(repeats), repeats === 0 ? 'isn' : 'retransmit');
    this.timer = this.stack.setTimer(this.timeoutSeconds(repeats), () => this.attempt(repeats + 1));
  }
}
