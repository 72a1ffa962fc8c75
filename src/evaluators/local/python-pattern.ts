// Foundry matches with Python's `re`. This gives the RegExp that means the same, or throws for syntax that has none.
const WORD = String.raw`\p{L}\p{N}_`;
const WORD_EDGE = `(?:(?<=[${WORD}])(?![${WORD}])|(?<![${WORD}])(?=[${WORD}]))`;
const START = '(?<![^])';
const END = '(?![^])';

/** Python's classes know every script, and JavaScript's only ASCII. */
const IN_CLASS = new Map([
  ['\\w', WORD],
  ['\\d', '\\p{Nd}'],
  ['\\D', '\\P{Nd}'],
]);
const OUTSIDE_CLASS = new Map([
  ...IN_CLASS,
  ['\\w', `[${WORD}]`],
  ['\\W', `[^${WORD}]`],
  ['\\b', WORD_EDGE],
  ['\\B', `(?!${WORD_EDGE})`],
  ['\\A', START],
  ['\\Z', END],
  ['(?P<', '(?<'],
  ['{', '\\{'],
  ['}', '\\}'],
  [']', '\\]'],
]);

const LEADING_FLAGS = /^(?:\(\?[imsu]+\))+/;
const TOKEN = /\\.|\[\^?\]?(?:\\.|[^\\\]])*\]|\(\?P<|\(\?P=\w+\)|\{(?:\d+,?\d*|,\d*)\}|./gsu;

/** Text that matches itself, in either language. */
export function escapePattern(text: string): string {
  return text.replace(/[^\p{L}\p{N}]/gu, '\\$&');
}

/** Python lets a backslash precede any sign; JavaScript's Unicode mode only some. */
function portable(token: string): string {
  return /^\\[^A-Za-z0-9]/.test(token) ? `\\u{${(token.codePointAt(1) ?? 0).toString(16)}}` : token;
}

function characterClass(token: string): string {
  const negated = token.startsWith('[^');
  const members: string[] = token.slice(negated ? 2 : 1, -1).match(/\\.|./gsu) ?? [];
  if (members.length === 0) throw new SyntaxError('A [ is not closed');
  const listed = members
    .filter((member) => member !== '\\W')
    .map((member) => IN_CLASS.get(member) ?? portable(/^[\]^]$/.test(member) ? `\\${member}` : member))
    .join('');
  if (!members.includes('\\W')) return `[${negated ? '^' : ''}${listed}]`;
  return negated ? `(?:(?![${listed}])[${WORD}])` : `(?:[${listed}]|(?![${listed}])[^${WORD}])`;
}

export function pythonPattern(pattern: string): RegExp {
  const flags = LEADING_FLAGS.exec(pattern)?.[0] ?? '';
  // In Python only \n ends a line, and $ also matches before a last one.
  const byFlag = new Map([
    ['.', flags.includes('s') ? '[^]' : '[^\\n]'],
    ['^', flags.includes('m') ? '(?<![^\\n])' : START],
    ['$', flags.includes('m') ? '(?![^\\n])' : `(?=\\n?${END})`],
  ]);
  const source = pattern.slice(flags.length).replace(TOKEN, (token) => {
    if (token.startsWith('(?P=')) return `\\k<${token.slice(4, -1)}>`;
    if (token.startsWith('{,')) return `{0${token.slice(1)}`;
    if (token.startsWith('[') && token.length > 1) return characterClass(token);
    return byFlag.get(token) ?? OUTSIDE_CLASS.get(token) ?? portable(token);
  });
  // V8 also tries a match between the halves of an emoji, where nothing seems to come before or after.
  return new RegExp(`(?:^|(?<=[^]))(?:${new RegExp(source, 'u').source})`, flags.includes('i') ? 'iu' : 'u');
}
