import type { FloodSecond } from '../sim/flood.js';
import type { Block } from './blocks.js';

const MAX_POINTS = 48;

/** A flood's queue and its clients over time, in a bounded number of points. */
export class FloodChart {
  private readonly points: { second: number; queue: number; arrived: number; served: number }[] =
    [];
  private readonly secondsPerPoint: number;

  constructor(durationNs: number) {
    this.secondsPerPoint = Math.ceil(durationNs / 1e9 / MAX_POINTS);
  }

  add({ second, queue, clients, established }: FloodSecond): void {
    const { arrived, served } = this.points.at(-1) ?? { arrived: 0, served: 0 };
    const index = Math.floor((second - 1) / this.secondsPerPoint);
    this.points[index] = {
      second,
      queue,
      arrived: arrived + clients,
      served: served + established,
    };
  }

  get block(): Block {
    const { points } = this;
    return {
      type: 'chart',
      seconds: points.map(({ second }) => second),
      series: [
        { label: 'half-open queue', values: points.map(({ queue }) => queue) },
        { label: 'clients arrived', values: points.map(({ arrived }) => arrived) },
        { label: 'clients served', values: points.map(({ served }) => served) },
      ],
    };
  }
}
