import { diffArrays } from 'diff';

const MOST_EDITS = 2000;
const LEAST_SHARED = 0.25;

/** Joins a text's segments into runs. A space counts as changed only between changed words. */
function runsOf(segments, sharedWords) {
  const runs = [];
  let word = 0;
  let lastChanged = false;
  for (const text of segments) {
    const isWord = text.trim() !== '';
    const changed = (isWord || lastChanged) && sharedWords[word] === false;
    if (isWord) [word, lastChanged] = [word + 1, changed];
    if (runs.at(-1)?.changed === changed) runs.at(-1).text += text;
    else runs.push({ text, changed });
  }
  return runs;
}

/** Each text as runs of `{ text, changed }`. Texts too long to compare, or too unlike for marks to help, get none. */
export function diffWords(...texts) {
  const segmenter = new Intl.Segmenter('en', { granularity: 'word' });
  const segments = texts.map((text) => Array.from(segmenter.segment(text), ({ segment }) => segment));
  const [before, after] = segments.map((all) => all.filter((segment) => segment.trim() !== ''));
  const unmarked = texts.map((text) => [{ text, changed: false }]);
  const changes = diffArrays(before, after, { maxEditLength: MOST_EDITS });
  if (!changes) return unmarked;

  const shared = ['added', 'removed'].map((otherSide) =>
    changes.flatMap((change) => (change[otherSide] ? [] : change.value.map(() => !change.added && !change.removed))),
  );
  if (shared[0].filter(Boolean).length < LEAST_SHARED * Math.min(before.length, after.length)) return unmarked;
  return segments.map((all, side) => runsOf(all, shared[side]));
}
