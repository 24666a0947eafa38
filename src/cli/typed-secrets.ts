// Keeps a secret that was typed in the wrong place out of the message that says so.
import { existsSync } from 'node:fs';

const NAMES_A_SECRET = /secret|key/i;
const ONLY_HEX_WORDS = /^([\s,{}:-]|0x|[\da-f])+$/i;
const WHOLE_SECRET = /[\da-f]{32}|([\da-f]{8}-){3}[\da-f]{8}|0x[\da-f]{8,}[\s,]+0x[\da-f]{8,}/i;
/** Shorter than this, a run of digits is more likely to be a number of the message's own. */
const PIECE = /(0x)?[\da-f]{7,}|\b[\da-f]{2}([:\s-][\da-f]{2}){7,}\b/gi;

/** The shell splits a secret at its spaces, so the hex words that follow one belong to it. */
function secretArguments(args: readonly string[]): string[] {
  let followsSecret = false;
  return args.filter((argument) => {
    const continues = followsSecret && ONLY_HEX_WORDS.test(argument);
    followsSecret = continues || NAMES_A_SECRET.test(argument) || WHOLE_SECRET.test(argument);
    return followsSecret && !existsSync(argument);
  });
}

export function withoutTypedSecrets(message: string, args: readonly string[]): string {
  return message.replace(PIECE, (piece) =>
    secretArguments(args).some((secret) => secret.toLowerCase().includes(piece.toLowerCase()))
      ? '[hidden]'
      : piece,
  );
}
