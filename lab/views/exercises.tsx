import type { JSX } from 'preact';
import { range } from '../../src/core/integers.js';
import {
  EXERCISE_COUNT,
  exercisesFor,
  isCorrect,
  type Exercise,
} from '../../src/explain/exercises.js';
import type { Field, View } from '../view.js';

const CLASS_SEED: Field = {
  label: 'Class code (another code gives other numbers)',
  initial: 'demo',
  isWide: true,
};

const lessonCommands = (exercises: readonly Exercise[]): string[] => [
  ...new Set(exercises.map(({ topic }) => `secseq explain ${topic}`)),
];

function Question({
  exercise,
  id,
  given,
  set,
}: {
  exercise: Exercise;
  id: string;
  given: string;
  set: (answer: string) => void;
}): JSX.Element {
  const isRight = isCorrect(exercise, given);
  const onSubmit = (event: SubmitEvent): void => {
    event.preventDefault();
    set(new FormData(event.target as HTMLFormElement).get('answer') as string);
  };
  return (
    <li>
      <h3>{exercise.title}</h3>
      <form onSubmit={onSubmit}>
        <label for={id}>{exercise.question}</label>
        <input id={id} name="answer" defaultValue={given} inputMode="numeric" autocomplete="off" />
        <button class="screen-only">Check</button>
      </form>
      <p role="status" class={given === '' ? undefined : `verdict ${isRight ? 'good' : 'bad'}`}>
        {given !== '' && (isRight ? `Right. ${exercise.working}` : `Not yet. ${exercise.hint}`)}
      </p>
    </li>
  );
}

export const exercisesView: View = {
  id: 'exercises',
  tab: 'Exercises',
  title: 'Exercises',
  fields: { seed: CLASS_SEED },
  extras: Object.fromEntries(range(EXERCISE_COUNT).map((i) => [`a${i + 1}`, ''])),
  show(values, set) {
    const exercises = exercisesFor(values.seed);
    return {
      content: (
        <ol class="exercises">
          {exercises.map((exercise, i) => (
            <Question
              key={i}
              exercise={exercise}
              id={`answer-${i + 1}`}
              given={values[`a${i + 1}`]}
              set={(answer) => set(`a${i + 1}`, answer)}
            />
          ))}
        </ol>
      ),
      commands: lessonCommands(exercises),
    };
  },
};

export const keyView: View = {
  id: 'key',
  tab: 'Answer key',
  title: 'Answer key, for teachers',
  fields: { seed: CLASS_SEED },
  show({ seed }) {
    const exercises = exercisesFor(seed);
    return {
      content: (
        <ol class="exercises">
          {exercises.map(({ title, question, answer, working }) => (
            <li key={title}>
              <h3>{title}</h3>
              <p>{question}</p>
              <p class="verdict">
                <strong>{answer}</strong>. {working}
              </p>
            </li>
          ))}
        </ol>
      ),
      commands: lessonCommands(exercises),
    };
  },
};
