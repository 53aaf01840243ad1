import type { Subject, Verdict } from '../../contracts/privacy';
import type { Questions } from '../../platform/questions';
import { VERDICTS, type VerdictsQuestion } from '../../contracts/questions';
import { Problem } from '../../contracts/problems';

/** Keeps a question, and its answer, well inside a broker's default message size. */
const QUESTION_CHARACTERS = 100_000;
/** Within a process, a question only has to be short enough not to hold up other work. */
const LOCAL_QUESTION_SUBJECTS = 25_000;
const CHARACTERS_A_SUBJECT = 40;

/**
 * Returns only the verdicts that are not plainly "allowed", which are usually few. `version` is the oldest version of
 * the rules behind any verdict, so a lease on it covers them all.
 */
export async function askVerdicts(
  questions: Questions<typeof VERDICTS>,
  workspaceId: string,
  subjects: Subject[],
  within: string[] | undefined,
  alone?: VerdictsQuestion['alone'],
): Promise<{ version: number; verdicts: Map<Subject, Verdict> }> {
  const verdicts = new Map<Subject, Verdict>();
  let version: number | undefined;
  // Paths cannot match a session's erasure, and asking about each would cost a look at the disk.
  const asked = alone?.kind === 'session' ? subjects.filter((one) => one.startsWith('session:')) : subjects;
  for (const question of questions.isLocal(VERDICTS) ? localQuestionsOf(asked) : questionsOf(asked)) {
    const answer = await questions.ask(VERDICTS, { workspaceId, subjects: question, within, alone });
    if (answer.verdicts.length !== question.length) {
      throw new Problem(503, 'policy-unavailable', 'The policy service left part of a question unanswered.');
    }
    answer.verdicts.forEach((verdict, at) => {
      if (verdict.class !== 'full' || verdict.outside) verdicts.set(question[at]!, verdict);
    });
    version ??= answer.version;
  }
  return { version: version!, verdicts };
}

/** Yields at least one question, even an empty one, because the answer carries the rules' version. */
function* localQuestionsOf(subjects: Subject[]): Generator<Subject[]> {
  let start = 0;
  do yield subjects.slice(start, (start += LOCAL_QUESTION_SUBJECTS));
  while (start < subjects.length);
}

function* questionsOf(subjects: Subject[]): Generator<Subject[]> {
  let question: Subject[] = [];
  let characters = 0;
  for (const subject of subjects) {
    if (characters > QUESTION_CHARACTERS) {
      yield question;
      question = [];
      characters = 0;
    }
    question.push(subject);
    characters += subject.length + CHARACTERS_A_SUBJECT;
  }
  yield question;
}
