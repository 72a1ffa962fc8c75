// What the step summary and the pull request comment share: escaping, the table of figures, and fitting a size limit.
import verdict from '../../templates/reports/verdict.md.hbs';
import { escapeMarkdown, markdownCode } from './escape.ts';
import type { FigureTable, Tone } from './figures.ts';
import { count, joined } from './format.ts';
import { drawInText } from './plot.ts';

/** Shapes differ as well as colours, and a word always follows. */
const MARKS: Record<Tone, string> = { bad: '❌', warning: '⚠️', good: '✅', neutral: '➖' };
/** With more candidates than this, only those that failed are unfolded. */
const MOST_UNFOLDED = 2;

export const MARKDOWN_OPTIONS = {
  helpers: {
    text: escapeMarkdown,
    code: markdownCode,
    count,
    draw: drawInText,
    mark: (tone: Tone) => MARKS[tone],
    /** A figure that a narrow column must not break. */
    figure: (text: string) => escapeMarkdown(text).replaceAll(' ', '\u00a0'),
    /** A second, smaller line in a cell. Only for words of our own. */
    small: (text: string | undefined) => (text ? `<br><sub>${text.replace(/(?<!,) /g, '\u00a0')}</sub>` : ''),
  },
  partials: { verdict },
};

export function figuresView(tables: FigureTable[], mostLines: number) {
  const shown = tables
    .filter(({ lines }) => lines.length > 0 && mostLines > 0)
    .sort((a, b) => Number(b.failed) - Number(a.failed))
    .map((table) => {
      const having = (verdict: string) => {
        const amount = table.lines.filter((line) => line.verdict === verdict).length;
        return amount > 0 && `${amount} ${verdict}`;
      };
      return {
        ...table,
        lines: table.lines.slice(0, mostLines),
        moreLines: Math.max(0, table.lines.length - mostLines),
        tally: joined([table.failed && 'failed', having('degraded'), having('improved')]) || 'no change shown',
        folded: tables.length > MOST_UNFOLDED && !table.failed,
      };
    });
  return { tables: shown, several: shown.length > 1, compared: shown.some(({ baseline }) => baseline !== undefined) };
}

/** The fullest rendering that fits. The last level of detail is small enough to fit whatever the results hold. */
export function fit<Detail>(mostBytes: number, levels: Detail[], render: (detail: Detail, cut: boolean) => string) {
  let text = '';
  for (const [index, detail] of levels.entries()) {
    text = `${render(detail, index > 0)
      .replace(/\n{3,}/g, '\n\n')
      .trim()}\n`;
    if (Buffer.byteLength(text) <= mostBytes) break;
  }
  return text;
}
