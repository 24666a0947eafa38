// One view: its form, its result or its error, and its commands.
import type { JSX } from 'preact';
import { SecseqError } from '../src/core/errors.js';
import { oneOf } from '../src/core/text.js';
import { linkTo, update } from './state.js';
import type { Field, Result, Values, View } from './view.js';

function Input({ id, field, value }: { id: string; field: Field; value: string }): JSX.Element {
  const onInput = ({ currentTarget }: { currentTarget: { value: string } }): void =>
    update({ [id]: currentTarget.value === field.initial ? null : currentTarget.value });
  return (
    <div class={field.isWide ? 'wide' : undefined}>
      <label for={id}>{field.label}</label>
      {field.choices ? (
        <select id={id} value={value} onInput={onInput}>
          {field.choices.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : (
        <input
          id={id}
          value={value}
          onInput={onInput}
          spellcheck={false}
          autocomplete="off"
          autocapitalize="off"
        />
      )}
    </div>
  );
}

function resultOf(view: View, values: Values): Result {
  try {
    // A link can hold anything.
    for (const [name, { label, choices }] of Object.entries(view.fields)) {
      if (choices) values[name] = oneOf(label.toLowerCase(), values[name], choices);
    }
    return view.show(values, (name, value) => update({ [`${view.id}.${name}`]: value }));
  } catch (error) {
    if (!(error instanceof SecseqError)) throw error;
    return {
      content: (
        <p role="alert" class="verdict bad">
          {error.message}
        </p>
      ),
      commands: [],
    };
  }
}

export function Page({
  view,
  params,
  isPrint,
}: {
  view: View;
  params: URLSearchParams;
  isPrint: boolean;
}): JSX.Element {
  const fields = Object.entries(view.fields);
  const initials = Object.entries({
    ...view.extras,
    ...Object.fromEntries(fields.map(([name, { initial }]) => [name, initial])),
  });
  const keyOf = (name: string): string => `${view.id}.${name}`;
  const values = Object.fromEntries(
    initials.map(([name, initial]) => [name, params.get(keyOf(name)) ?? initial]),
  );
  const changed = initials.map(([name]) => keyOf(name)).filter((key) => params.has(key));
  const { content, commands } = resultOf(view, values);
  return (
    <article>
      <h2>{view.title}</h2>
      {!isPrint && (
        <form onSubmit={(event) => event.preventDefault()}>
          {fields.map(([name, field]) => (
            <Input key={name} id={keyOf(name)} field={field} value={values[name]} />
          ))}
          {changed.length > 0 && (
            <a href={linkTo(Object.fromEntries(changed.map((key) => [key, null])))}>Reset</a>
          )}
        </form>
      )}
      {content}
      {commands.length > 0 && (
        <div class="commands">
          <strong>The same in a terminal</strong>
          {commands.map((line) => (
            <code key={line}>{line}</code>
          ))}
        </div>
      )}
    </article>
  );
}
