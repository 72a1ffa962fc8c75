import fc from 'fast-check';

export const ATTACKS = [
  ...[
    '|',
    '\\|',
    '\\',
    '`',
    '```',
    '~~~',
    '*',
    '**',
    '_',
    '__',
    '~~',
    '$',
    '# ',
    '- ',
    '1. ',
    '---',
    '===',
    '> ',
    '    ',
  ],
  ...['![x](https://example.com/x.png)', '[x](javascript:1)', '[x]: y', '[^1]', 'www.example.com', 'a@example.com'],
  ...['@octocat', '#123', 'GH-1', ':smile:', '&', '&amp;', '&#60;', '<', '< ', '>', '"', "'", ']]>', '{{x}}'],
  ...['<img src=x onerror=alert(1)>', '</script>', '<!--', '<script>', '</details>', '</table>', '</code>'],
  ...[':', '::', '::error::x', '#', '##[', '##vso[', '##VSO[', '[', '\u200b', '\u00ad', '\u3164', '\u202e'],
  ...['\n', '\n\n', '\r', '\r\n', '\u0085', '\u2028', '\t', ' ', '\u00a0', '\0', '\u001b[2J', '\u009b', '\ud83d'],
  ...['a', 'word', '7', '日本語', '👩‍🔧', 'x'.repeat(37)],
];

export const hostileText = fc.oneof(
  { weight: 4, arbitrary: fc.string({ unit: fc.constantFrom(...ATTACKS), maxLength: 12 }) },
  { weight: 1, arbitrary: fc.string({ unit: 'binary' }) },
);

const FIXED_WORDS = new Set(['status', 'role', 'kind', 'type', 'better', 'verdict', 'rule', 'failOn', 'startedAt']);

/** The results with `text` added to every string that a user, an agent or a service could have written. */
export function infect(results, text) {
  const metrics = new Set(results.metrics.map(({ name }) => name));
  const measures = new Set(results.measures.map(({ name }) => name));
  return JSON.parse(JSON.stringify(results), (key, value) => {
    if (typeof value === 'string') return FIXED_WORDS.has(key) || measures.has(value) ? value : `${value}${text}.`;
    if (key !== 'scores' && key !== 'input') return value;
    const renamed = (name) => (metrics.has(name) || name === 'category' ? `${name}${text}.` : name);
    return Object.fromEntries(Object.entries(value).map(([name, each]) => [renamed(name), each]));
  });
}
