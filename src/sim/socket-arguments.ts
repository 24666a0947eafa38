// What a socket's calls accept.
import * as v from 'valibot';
import { choice, either, textOrBytes, wholeNumber } from '../core/argument-kinds.js';
import { readBy, unparsed, type Schema } from '../core/arguments.js';
import { utf8 } from '../core/bytes.js';
import { SecseqError } from '../core/errors.js';
import { INT_MAX } from '../kernel/sysctl.js';
import { SOCKET_OPTIONS } from '../transport/tcp/socket-options.js';
import { SHUTDOWN_MODES } from '../transport/tcp/socket.js';

export const Data: Schema<Uint8Array> = readBy(textOrBytes('text or a Uint8Array'), (data) =>
  typeof data === 'string' ? utf8(data) : data,
);

export function dataUpTo(limit: number): Schema<Uint8Array> {
  return unparsed(Data, ({ length }) => {
    if (length > limit) throw new SecseqError(`a write has at most ${limit} bytes, not ${length}`);
  });
}

export const Int = wholeNumber(-INT_MAX, INT_MAX);
export const Size = wholeNumber(0, INT_MAX);
export const SendFlags = choice('flag', ['MSG_FASTOPEN']);
export const How = choice('mode', SHUTDOWN_MODES);
export const WritableOption = choice('socket option', SOCKET_OPTIONS);
export const ReadableOption = choice('socket option', [...SOCKET_OPTIONS, 'SO_ERROR']);

export const OptionValue: Schema<number> = either(
  (value) => typeof value === 'boolean',
  readBy(v.boolean(), Number),
  Int,
);
