import { hex } from '../core/bytes.js';
import { high32, low32, range } from '../core/integers.js';
import { formatAddress, type Tuple } from '../inet/address.js';
import { Kernel } from '../kernel/kernel.js';
import { perturbIndex, searchSize } from '../net/port-search.js';
import { facts, panels, prose, table, type Lesson, type Panel } from './blocks.js';
import { endpointArguments, endpoints, inputSteps, panelTitle } from './hash-steps.js';

/** Runs one search, and lists each candidate as it is tried. */
function traceSearch(
  kernel: Kernel,
  tuple: Tuple,
  timeNs: bigint,
  busy: readonly (number | null)[],
): { port: number | null; tried: string[] } {
  const tried: string[] = [];
  const port = kernel.takePort(tuple, timeNs, (candidate) => {
    tried.push(`${candidate} ${busy.includes(candidate) ? 'busy' : 'free'}`);
    return busy.includes(candidate);
  });
  return { port, tried };
}

function portPanel({ config }: Kernel, tuple: Tuple, timeNs: bigint): Panel {
  const kernel = new Kernel(config); // As at boot: each search below moves it on.
  const { portRange, profile } = kernel;
  const hash = kernel.portOffset(tuple, timeNs);
  const [sum, size] = [kernel.portMemory.start(hash), searchSize(portRange)];
  const hasTable = profile.portSearch === 'table';
  const fromHash = hasTable ? high32(hash) : low32(hash);

  const searches = range(3).map(() => traceSearch(kernel, tuple, timeNs, []));
  const first = searches[0].port;
  const crowded = traceSearch(
    new Kernel(config),
    tuple,
    timeNs,
    range(3).map((i) => (first ?? 0) + 2 * i),
  );
  return {
    title: panelTitle(kernel, profile.portHash),
    blocks: [
      ...inputSteps(kernel, profile.portHash, tuple, kernel.portEpoch(timeNs)),
      facts(
        ['port hash', `${hash}  0x${hex(hash, hasTable ? 16 : 8)}`],
        ...(hasTable ? [['its high half', fromHash] as const] : []),
        [hasTable ? `+ table entry ${perturbIndex(hash)}` : '+ hint', (sum - fromHash) >>> 0],
        [`mod ${size}`, sum % size],
        ['rounded down to even', (first ?? 0) - portRange.low],
        ['+ lowest port', portRange.low],
        ['= source port', first ?? 'none free'],
      ),
      prose(
        hasTable
          ? `The hash's low 16 bits pick the table entry, which then grows by a random 2 to 16. The counter
             changes every 10 s. Later ports below are one possible draw.`
          : 'One hint serves the whole machine, and grows by 2 with each connection.',
      ),
      table(
        ['connect()', 'candidates tried'],
        [
          ...searches.map(({ tried }, i) => [['first', 'second', 'third'][i], tried.join(', ')]),
          ['first, if crowded', crowded.tried.join(', ')],
        ],
      ),
    ],
  };
}

export function portLesson(
  kernels: readonly Kernel[],
  tuple: Tuple,
  timeNs: bigint,
  hostFlags: string,
): Lesson {
  return {
    title: 'How a source port is chosen',
    blocks: [
      prose(`${formatAddress(tuple.src)} calls connect() to ${endpoints(tuple)[1]} without naming a port.
        An attacker who wants to forge a segment must guess this port too, so the search starts from a
        keyed hash of the destination (RFC 6056). It steps by 2, which leaves the odd ports to bind().`),
      panels(kernels, (kernel) => portPanel(kernel, tuple, timeNs)),
    ],
    next: `secseq explain cookie ${endpointArguments(tuple)} ${hostFlags}`,
  };
}
