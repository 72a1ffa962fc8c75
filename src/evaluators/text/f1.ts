import { ngramOverlaps } from './sequences.ts';
import { splitOnSpace } from './tokens.ts';

const ASCII_PUNCTUATION = /[!-/:-@[-`{-~]/g;
// JavaScript's \b knows ASCII only, and would take the "a" out of "año".
const ARTICLE = /(?<![\p{L}\p{N}])(?:an?|the)(?![\p{L}\p{N}])/gu;

function normalWords(text: string): string[] {
  return splitOnSpace(text.toLowerCase().replace(ASCII_PUNCTUATION, '').replace(ARTICLE, ' '));
}

/** Word overlap, ignoring case, order, punctuation and articles. */
export function f1(response: string, truth: string): number {
  const [said, expected] = [normalWords(response), normalWords(truth)];
  const [overlap = 0] = ngramOverlaps(said, expected, 1);
  return overlap === 0 ? 0 : (2 * overlap) / (said.length + expected.length);
}
