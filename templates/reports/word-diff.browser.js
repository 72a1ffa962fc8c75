/* exported diffWords */

const MOST_CELLS = 4_000_000;
const LEAST_SHARED = 0.25;

/** For each pair of positions, the length of the longest run of words that the two remainders share in order. */
function sharedLengths(before, after) {
  const lengths = Array.from({ length: before.length + 1 }, () => new Uint16Array(after.length + 1));
  for (let i = before.length - 1; i >= 0; i--) {
    for (let j = after.length - 1; j >= 0; j--) {
      lengths[i][j] =
        before[i] === after[j] ? lengths[i + 1][j + 1] + 1 : Math.max(lengths[i + 1][j], lengths[i][j + 1]);
    }
  }
  return lengths;
}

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
function diffWords(...texts) {
  const segmenter = new Intl.Segmenter('en', { granularity: 'word' });
  const segments = texts.map((text) => Array.from(segmenter.segment(text), ({ segment }) => segment));
  const [before, after] = segments.map((all) => all.filter((segment) => segment.trim() !== ''));
  const unmarked = texts.map((text) => [{ text, changed: false }]);
  if (before.length * after.length > MOST_CELLS) return unmarked;

  const lengths = sharedLengths(before, after);
  if (lengths[0][0] < LEAST_SHARED * Math.min(before.length, after.length)) return unmarked;
  const shared = [before, after].map((words) => words.map(() => false));
  for (let i = 0, j = 0; i < before.length && j < after.length;) {
    if (before[i] === after[j]) shared[0][i++] = shared[1][j++] = true;
    else if (lengths[i + 1][j] >= lengths[i][j + 1]) i++;
    else j++;
  }
  return segments.map((all, side) => runsOf(all, shared[side]));
}
