import Handlebars from 'handlebars';

/**
 * The module that a file of templates/ is imported as: a ready function for a Handlebars template, else its text.
 * Compiling here keeps the compiler out of the bundle and out of start-up.
 */
export function templateModule(path, source) {
  if (!path.endsWith('.hbs')) return `export default ${JSON.stringify(source)};`;
  // Handlebars escapes for HTML only. Every other medium gets values that its own function has escaped.
  const spec = Handlebars.precompile(source, { noEscape: !path.endsWith('.html.hbs'), preventIndent: true });
  return `import Handlebars from 'handlebars/runtime.js';\nexport default Handlebars.template(${spec});`;
}
