import { ngramCount, ngramOverlaps } from './sequences.ts';
import { wordTokens } from './tokens.ts';

const LONGEST_GRAM = 4;

/** NLTK's sentence BLEU with smoothing method 4. */
export function bleu(response: string, truth: string): number {
  const [said, expected] = [wordTokens(response), wordTokens(truth)];
  const overlaps = ngramOverlaps(said, expected, LONGEST_GRAM);
  if (overlaps[0] === 0) return 0;
  let misses = 0;
  let logSum = 0;
  overlaps.forEach((overlap, index) => {
    const smoothed = overlap > 0 ? overlap : Math.log(said.length) / (5 * 2 ** ++misses);
    if (smoothed > 0) logSum += Math.log(smoothed / Math.max(1, ngramCount(said, index + 1)));
  });
  const brevity = Math.min(1, Math.exp(1 - expected.length / said.length));
  return brevity * Math.exp(logSum / LONGEST_GRAM);
}

/** Google's BLEU for single sentences: the smaller of precision and recall over all n-grams, pooled. */
export function gleu(response: string, truth: string): number {
  const [said, expected] = [wordTokens(response), wordTokens(truth)];
  const longer = said.length > expected.length ? said : expected;
  let matches = 0;
  let pool = 0;
  ngramOverlaps(said, expected, LONGEST_GRAM).forEach((overlap, index) => {
    matches += overlap;
    pool += ngramCount(longer, index + 1);
  });
  return pool === 0 ? 0 : matches / pool;
}
