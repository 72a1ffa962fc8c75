import { InputError } from '../../model/errors.ts';
import type { Draft, Setup } from '../definition.ts';
import {
  aboutTheAnswer,
  fill,
  placeholderNeeds,
  placeholderProblems,
  readsToolDefinitions,
  unfilled,
} from '../placeholders.ts';

/** The part of a grader that fills its templates. Its input is their texts, in order. */
export function templated(written: string[], { at }: Setup): Pick<Draft<string[]>, 'needs' | 'readsAgent' | 'prepare'> {
  const templates = aboutTheAnswer(written);
  const problems = placeholderProblems(templates).map((problem) => ({ ...at, ...problem }));
  if (problems.length > 0) throw new InputError(problems);
  return {
    needs: placeholderNeeds(templates),
    readsAgent: readsToolDefinitions(templates),
    prepare(subject) {
      const skip = unfilled(templates, subject);
      return skip ? { skip } : { input: templates.map((template) => fill(template, subject)) };
    },
  };
}

/** Keys that say which grader it is, or that files carry on every grader. They change no score. */
export const GRADER_LABELS = { type: {}, name: {}, id: {}, model: { type: 'string' } };
