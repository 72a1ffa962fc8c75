import { buildSync } from 'esbuild';
import Handlebars from 'handlebars';

function browserScript(path) {
  const options = { bundle: true, minify: true, format: 'iife', target: 'es2022', write: false };
  return buildSync({ ...options, entryPoints: [path] }).outputFiles[0].text;
}

/**
 * The module that a file of templates/ is imported as: a ready function for a Handlebars template, else its text,
 * which for a page's script is its bundle.
 * Compiling here keeps the compiler out of the bundle and out of start-up.
 */
export function templateModule(path, source) {
  if (path.endsWith('.js')) return `export default ${JSON.stringify(browserScript(path))};`;
  if (!path.endsWith('.hbs')) return `export default ${JSON.stringify(source)};`;
  // Handlebars escapes for HTML only. Every other medium gets values that its own function has escaped.
  const spec = Handlebars.precompile(source, { noEscape: !path.endsWith('.html.hbs'), preventIndent: true });
  return `import Handlebars from 'handlebars/runtime.js';\nexport default Handlebars.template(${spec});`;
}
