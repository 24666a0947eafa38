import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import uPlot from 'uplot';
import type { BlockOf } from '../src/explain/blocks.js';

const HEIGHT = 220;
const LINES = [
  { colour: '--bad', dash: [2, 4], width: 2 },
  { colour: '--muted', dash: [8, 6], width: 2 },
  { colour: '--good', dash: [], width: 3 },
];

export function Chart({ seconds, series }: BlockOf<'chart'>): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = holder.current as HTMLDivElement;
    const colour = (name: string) => (): string => getComputedStyle(element).getPropertyValue(name);
    const axis = {
      stroke: colour('--muted'),
      grid: { stroke: colour('--line'), width: 1 },
      ticks: { show: false },
    };
    const lines = series.map(({ label }, i) => ({
      label,
      ...LINES[i],
      stroke: colour(LINES[i].colour),
      points: { show: false },
    }));
    const plot = new uPlot(
      {
        width: element.clientWidth,
        height: HEIGHT,
        scales: { x: { time: false } },
        axes: [{ ...axis, label: 'seconds' }, axis],
        series: [{}, ...lines],
        legend: { live: false },
        cursor: { show: false },
      },
      [[0, ...seconds], ...series.map(({ values }) => [0, ...values])],
      element,
    );
    const resizes = new ResizeObserver(() =>
      requestAnimationFrame(() => plot.setSize({ width: element.clientWidth, height: HEIGHT })),
    );
    const theme = matchMedia('(prefers-color-scheme: dark)');
    resizes.observe(element);
    theme.onchange = (): void => plot.redraw();
    return (): void => {
      resizes.disconnect();
      theme.onchange = null;
      plot.destroy();
    };
  }, [seconds, series]);
  const ending = series.map(({ label, values }) => `${label} ${values.at(-1)}`).join(', ');
  return (
    <div
      ref={holder}
      class="chart"
      role="img"
      aria-label={`A chart over time. At the end: ${ending}.`}
    />
  );
}
