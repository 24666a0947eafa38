// The `secseq` entry point. It runs in a browser too. docs/library.md describes each name.
export { SecseqError } from './core/errors.js';
export { Host } from './kernel/host.js';
export { parseHostFile } from './kernel/host-file.js';
export { compromise } from './kernel/compromise.js';
export { SocketError } from './sim/machine.js';
export { runScript } from './sim/script/run-script.js';
export { Simulation } from './sim/simulation.js';

export type { Connection } from './inet/address.js';
export type { HostOptions } from './kernel/host-config.js';
export type { Cookie, CookieVerdict } from './kernel/cookie-calls.js';
export type { Compromise, CompromiseOptions } from './kernel/compromise.js';
export type { Machine, Socket, SocketLine } from './sim/machine.js';
export type { ScriptOptions, ScriptResult } from './sim/script/run.js';
export type { SegmentView } from './sim/segment-view.js';
export type { SimulationOptions } from './sim/simulation.js';
