/** The logging command that shows a Markdown file on the run's page. The path must be absolute. */
export function uploadSummaryCommand(path: string): string {
  const escaped = path.replaceAll('%', '%AZP25').replaceAll('\r', '%0D').replaceAll('\n', '%0A');
  return `##vso[task.uploadsummary]${escaped}`;
}
