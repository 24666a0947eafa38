// The teacher's plan. Only the teacher's page holds it, and docs/lesson-plan.md is written from it.
import { heading, list, prose, table, type Block } from '../blocks.js';
import { MAIN_CHAPTERS, chapterNumber } from './chapters.js';

/** For each main chapter, a question for the whole class, and what to listen for. */
const DISCUSSION: Record<string, readonly [ask: string, listenFor: string]> = {
  basics: [
    'Why does each side acknowledge the ISN plus one?',
    'An ack is the next number expected, and the SYN counts as one.',
  ],
  why: [
    'The attacker beats a clock. Why not a hash plus a clock?',
    'Its own connection has an unrelated hash.',
  ],
  isn: [
    'What did we need in order to predict the real SYN?',
    'The key. The recipe and the time are public.',
  ],
  'time-wait': [
    'Which half of the ISN guards against what?',
    'The hash stops attackers, and the clock stops accidents.',
  ],
  siphash: [
    'Why must one flipped bit change half of the result?',
    "The attacker's input differs from ours by a few bits.",
  ],
  flood: [
    'Why not just make the queue longer?',
    'A SYN costs the attacker less than its place costs the server.',
  ],
  cookie: [
    'Why can an ACK that is one too low pass, and does it matter?',
    'It reads as another MSS. Only 8 numbers in 4 billion pass.',
  ],
  patch: [
    'Why was a working patch turned down?',
    'The kernel had ChaCha20 already, and one design is easier to check.',
  ],
  cost: [
    'Would you have merged it?',
    'A better fit and more speed, against little gain on 32 bits.',
  ],
};

const [OPENING_MINUTES, CLOSING_MINUTES] = [5, 10];

function timetable(): Block {
  let minute = 0;
  const span = (minutes: number): string => `${minute}–${(minute += minutes)}`;
  return table(
    ['Minutes', 'Chapter', 'Ask the class', 'Listen for'],
    [
      [
        span(OPENING_MINUTES),
        'Start',
        'How does a server know who is talking to it?',
        'Only by the address, which anyone can write.',
      ],
      ...MAIN_CHAPTERS.map(({ id, title, minutes }) => [
        span(minutes),
        `${chapterNumber(id)}. ${title}`,
        ...DISCUSSION[id],
      ]),
      [
        span(CLOSING_MINUTES),
        'Your summary',
        'What changed, why, and at what cost?',
        'The three points below.',
      ],
    ],
  );
}

export function lessonPlan(): Block[] {
  return [
    prose(`The course is for students with no knowledge of networks or cryptography. By the end they can say what the SipHash patchset changed, why,
      and what it cost. Each needs only a browser and one file, which works offline.`),
    heading('Before the class'),
    prose(`Choose a class code, such as 7b-spring. It picks the numbers in the checks, and the order of their choices.
      Hand out the students' page, and keep your own, which adds the answer key and this plan.`),
    {
      type: 'code',
      caption: 'To write the two pages',
      text: 'secseq lab --class 7b-spring -o lab.html\nsecseq lab --class 7b-spring --teacher -o teacher.html',
    },
    prose(`For work on paper, print the page called Handout. It carries the class code, and has no answers unless you ask for the key
      on the teacher's page.`),
    heading('The 90 minutes'),
    prose(`Students work through each chapter alone or in pairs, and you close it with one question. For two shorter lessons, break after chapter 4.
      For about 65 minutes, leave out chapters 4, 5 and 7, whose checks then stay unanswered. The times are our estimates, and have not been tried in a classroom.`),
    timetable(),
    heading('What students hand in'),
    prose(`On the page called Your summary, each student answers the three closing questions and saves a text file. It has their name, the class code,
      each answer with its mark and number of tries, and what they wrote. The page marks answers by itself, so a determined student can dig them out of it,
      or edit the file. Treat the checks as practice, and judge the written answers. A good one has these three points.`),
    list(
      'What: SipHash replaced one step of MD5 for ISNs and ports, and one step of SHA-1 for SYN cookies. TCP did not change. Random numbers went to ChaCha20 instead.',
      'Why: SipHash was designed as a keyed hash, and is faster on short inputs. No attack on the old code was shown.',
      'Cost: 32-bit machines gain much less. Hash tables got the weaker hsiphash, which is still slower than jhash.',
    ),
    heading('Homework'),
    prose(`Each optional chapter stands alone, and has a check of its own. Chapters A to E go deeper into the patchset. F to H suit students who know some
      networking: they lose segments, write their own, and open real captures.`),
  ];
}
