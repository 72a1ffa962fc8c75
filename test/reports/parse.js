// Reads reports back as their consumers would.
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { marked } from 'marked';
import { parse } from 'parse5';

function descendants(node) {
  return (node.childNodes ?? []).flatMap((child) => [child, ...descendants(child)]);
}

export function textOf(node) {
  return descendants(node)
    .map((each) => (each.tagName === 'br' ? '\n' : (each.value ?? '')))
    .join('');
}

export function elementsOfHtml(html) {
  return descendants(parse(html)).filter(({ tagName }) => tagName);
}

export function elementsOfMarkdown(markdown) {
  return elementsOfHtml(marked.parse(markdown, { gfm: true })).slice(3);
}

export function tagsOf(elements) {
  return elements.map(({ tagName }) => tagName);
}

/** The body rows of the first table, as the text of their cells. */
export function firstTableOf(markdown) {
  const body = elementsOfMarkdown(markdown).find(({ tagName }) => tagName === 'tbody');
  const children = ({ childNodes }) => childNodes.filter(({ tagName }) => tagName);
  return children(body).map((row) => children(row).map((cell) => textOf(cell).replaceAll('\u00a0', ' ')));
}

export function explorerDataOf(html) {
  return JSON.parse(textOf(elementsOfHtml(html).find(({ tagName }) => tagName === 'script')));
}

export function parseXml(xml) {
  const validity = XMLValidator.validate(xml);
  if (validity !== true) throw new Error(validity.err.msg);
  return new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: '',
    htmlEntities: true,
    trimValues: false,
    parseTagValue: false,
    isArray: (name) => name === 'testsuite' || name === 'testcase',
  }).parse(xml);
}

/** Whether a CI runner or a terminal would act on any of the text. */
export function holdsCommand(text) {
  const visible = text.replace(/\p{DI}/gu, '');
  return /^\s*::|##\[|##vso\[/im.test(visible) || /[^\P{Cc}\t\n]/u.test(text);
}
