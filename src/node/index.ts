// The `secseq/node` entry point: what needs files. docs/library.md describes each name.
export { readHostFile } from './host-files.js';
export { auditFiles, connectionsFiles, replayFile, verifyFile } from './analyses.js';

export type { AuditRow } from '../analysis/audit/fields.js';
export type { ConnectionRow } from '../analysis/connections/fields.js';
export type { ServerRow } from '../analysis/connections/server-fields.js';
export type { ReplayRow } from '../analysis/replay/fields.js';
export type { VerifyRow } from '../analysis/verify/fields.js';
