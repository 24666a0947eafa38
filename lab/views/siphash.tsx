import type { JSX } from 'preact';
import { machineFor } from '../../src/arch/machine.js';
import { fromHex, hex, utf8 } from '../../src/core/bytes.js';
import { countBits, range } from '../../src/core/integers.js';
import { SIPHASH_2_4 } from '../../src/core/siphash.js';
import { plural } from '../../src/core/text.js';
import {
  sipHashLesson,
  traceSipHash,
  withBitFlipped,
  type SipQuestion,
  type SipStep,
} from '../../src/explain/siphash.js';
import { Blocks } from '../blocks.js';
import { ARCH, command, type Field, type Values, type View } from '../view.js';

export const MESSAGE_FIELDS: Record<string, Field> = {
  text: { label: 'Message', initial: 'hello, kernel', isWide: true },
  key: { label: 'Key in hex', initial: '000102030405060708090a0b0c0d0e0f', isWide: true },
  arch: ARCH,
};

export function sipQuestion({ text, key, arch }: Values): SipQuestion {
  return {
    machine: machineFor(arch),
    variant: SIPHASH_2_4,
    key: fromHex('the key', key),
    message: utf8(text),
  };
}

const clamp = (text: string, most: number): number =>
  Math.min(most, Math.max(0, Math.floor(Number(text)) || 0));

function Slider({
  label,
  value,
  most,
  set,
}: {
  label: string;
  value: number;
  most: number;
  set: (value: string) => void;
}): JSX.Element {
  return (
    <label class="slider screen-only">
      {label}
      <input
        type="range"
        min={0}
        max={most}
        value={value}
        onInput={({ currentTarget }) => set(currentTarget.value)}
      />
    </label>
  );
}

function Stepper({
  steps,
  index,
  set,
}: {
  steps: SipStep[];
  index: number;
  set: (step: string) => void;
}): JSX.Element {
  const { label, words } = steps[index];
  const before = steps[Math.max(0, index - 1)].words;
  return (
    <section>
      <h3>Step through it</h3>
      <p class="screen-only">
        <button onClick={() => set(String(Math.max(0, index - 1)))}>Back</button>{' '}
        <button onClick={() => set(String(Math.min(steps.length - 1, index + 1)))}>
          Next step
        </button>
      </p>
      <Slider label="Step" value={index} most={steps.length - 1} set={set} />
      <div role="status" class="state">
        <p>
          Step {index} of {steps.length - 1}: <strong>{label}</strong>. Digits that changed are
          marked.
        </p>
        {words.map((word, v) => (
          <code key={v}>
            v{v}{' '}
            {[...hex(word, 16)].map((digit, i) =>
              digit === hex(before[v], 16)[i] ? digit : <mark key={i}>{digit}</mark>,
            )}
          </code>
        ))}
      </div>
    </section>
  );
}

const ROW_HEIGHT = 8;

/** A row for each step and a column for each state bit, filled where the flipped bit has reached. */
function Avalanche({
  question,
  bit,
  step,
  set,
}: {
  question: SipQuestion;
  bit: string;
  step: number;
  set: (bit: string) => void;
}): JSX.Element {
  const part = question.message.length > 0 ? 'message' : 'key';
  const flipped = clamp(bit, 8 * question[part].length - 1);
  const [before, after] = [
    question,
    { ...question, [part]: withBitFlipped(question[part], flipped) },
  ].map(traceSipHash);
  const rows = before.steps.map(({ words }, i) =>
    words.reduce((bits, word, v) => (bits << 64n) | (word ^ after.steps[i].words[v]), 0n),
  );
  const cells = rows.flatMap((bits, y) =>
    range(256).flatMap((x) =>
      (bits >> BigInt(255 - x)) & 1n ? [`M${x} ${y * ROW_HEIGHT}h1v${ROW_HEIGHT - 1}h-1z`] : [],
    ),
  );
  const height = rows.length * ROW_HEIGHT;
  return (
    <section>
      <h3>The avalanche</h3>
      <Slider
        label={`Flip ${part} bit ${flipped}`}
        value={flipped}
        most={8 * question[part].length - 1}
        set={set}
      />
      <svg
        class="avalanche"
        viewBox={`0 0 256 ${height}`}
        preserveAspectRatio="none"
        role="img"
        aria-label="The state bits that differ, step by step"
      >
        <rect y={step * ROW_HEIGHT} width={256} height={ROW_HEIGHT - 1} />
        <path d={cells.join('')} />
      </svg>
      <p class="hint">
        Steps run down, and the 256 bits of v0 to v3 run across. At step {step}, the flip has
        reached {plural(countBits(rows[step]), 'bit')}.
      </p>
    </section>
  );
}

export const sipHashView: View = {
  id: 'siphash',
  tab: 'SipHash',
  title: 'SipHash-2-4, step by step',
  fields: MESSAGE_FIELDS,
  extras: { step: '2', bit: '0' },

  show(values, set) {
    const question = sipQuestion(values);
    const { steps } = traceSipHash(question);
    const step = clamp(values.step, steps.length - 1);
    return {
      content: (
        <>
          <div class="panels">
            <Stepper steps={steps} index={step} set={(value) => set('step', value)} />
            <Avalanche
              question={question}
              bit={values.bit}
              step={step}
              set={(value) => set('bit', value)}
            />
          </div>
          <Blocks blocks={sipHashLesson(question).blocks} />
        </>
      ),
      commands: [command('explain siphash', [values.text], { key: values.key, arch: values.arch })],
    };
  },
};
