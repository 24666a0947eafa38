// Simulated time: a queue of things to do, in order of when.
import type { Clock, Timer } from '../transport/device.js';

interface Task extends Timer {
  /** Nanoseconds since the run began. */
  readonly at: number;
  /** Breaks ties, lowest first. */
  readonly order: number;
}

const isBefore = (a: Task, b: Task): boolean => a.at < b.at || (a.at === b.at && a.order < b.order);

export class Scheduler implements Clock {
  now = 0;
  private readonly heap: Task[] = [];
  private scheduled = 0;

  constructor(readonly startNs: bigint) {}

  get timeNs(): bigint {
    return this.startNs + BigInt(this.now);
  }

  /** Tasks for one instant run in the order they were given. */
  at(time: number, action: () => void): Timer {
    return this.insert({ at: Math.max(time, this.now), order: ++this.scheduled, action });
  }

  /** Kernel timers due in one tick run before any packet is handled, and the newest first. */
  timerAt(time: number, action: () => void): Timer {
    return this.insert({ at: time, order: -++this.scheduled, action });
  }

  /** Runs all that is due by `time`, but at most `limit` tasks. True if that was all. */
  runUntil(time: number, limit = Infinity): boolean {
    const { heap } = this;
    for (let done = 0; heap.length > 0 && heap[0].at <= time; done++) {
      if (done === limit) return false;
      const task = this.removeFirst();
      if (!task.action) continue;
      this.now = task.at;
      task.action();
    }
    if (time > this.now && time < Infinity) this.now = time;
    return true;
  }

  private insert(task: Task): Task {
    const { heap } = this;
    let i = heap.length;
    for (let parent = (i - 1) >> 1; i > 0 && isBefore(task, heap[parent]); parent = (i - 1) >> 1) {
      heap[i] = heap[parent];
      i = parent;
    }
    return (heap[i] = task);
  }

  private removeFirst(): Task {
    const { heap } = this;
    const first = heap[0];
    const last = heap.pop() as Task;
    if (heap.length === 0) return first;
    let i = 0;
    for (let child = 1; child < heap.length; child = 2 * i + 1) {
      if (child + 1 < heap.length && isBefore(heap[child + 1], heap[child])) child++;
      if (!isBefore(heap[child], last)) break;
      heap[i] = heap[child];
      i = child;
    }
    heap[i] = last;
    return first;
  }
}
