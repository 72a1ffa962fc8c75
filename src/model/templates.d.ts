// What the build makes of the files in templates/: see scripts/templates.js.
declare module '*.hbs' {
  export default function render(view: object, options?: import('handlebars').RuntimeOptions): string;
}
declare module '*.css' {
  const text: string;
  export default text;
}
declare module '*.browser.js' {
  const text: string;
  export default text;
}
