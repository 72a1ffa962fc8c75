import { transformSync } from 'esbuild';
import { templateModule } from '../../scripts/templates.js';

export default {
  process(source, path) {
    if (!path.endsWith('.ts')) return { code: templateModule(path, source) };
    return transformSync(source, {
      loader: 'ts',
      format: 'esm',
      target: 'node20.19',
      sourcemap: true,
      sourcefile: path,
    });
  },
};
