import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import tailwind from '@tailwindcss/vite';
import react from '@vitejs/plugin-react';
import { defineConfig, type Plugin } from 'vite';

/** Writes a gzipped copy of each script and style sheet, so that the server compresses nothing as it runs. */
const gzipCopies: Plugin = {
  name: 'gzip-copies',
  writeBundle({ dir = '' }, bundle) {
    for (const name of Object.keys(bundle).filter((file) => /\.(js|css)$/.test(file))) {
      writeFileSync(join(dir, `${name}.gz`), gzipSync(readFileSync(join(dir, name)), { level: 9 }));
    }
  },
};

/** The list of licences that Vite writes covers scripts only. */
const fontLicence: Plugin = {
  name: 'font-licence',
  generateBundle() {
    const source = readFileSync(new URL(import.meta.resolve('@fontsource-variable/inter/LICENSE')));
    this.emitFile({ type: 'asset', fileName: 'licence-of-inter.txt', source });
  },
};

// A test runner sets NODE_ENV to `test`, which would bundle React's development build.
if (process.env.NODE_ENV === 'test') process.env.NODE_ENV = 'production';

export default defineConfig({
  plugins: [react(), tailwind(), gzipCopies, fontLicence],
  build: {
    outDir: '../dist/console',
    emptyOutDir: true,
    // The content security policy allows no `data:` fonts or scripts.
    assetsInlineLimit: 0,
    // These are the first versions with `light-dark()`, which the colour tokens use.
    cssTarget: ['chrome123', 'firefox120', 'safari17.5'],
    rolldownOptions: {
      // Libraries carry directives for React's server and compiler, which mean nothing here.
      checks: { moduleLevelDirective: false },
      // What every page needs goes in one file. Split by who shares it, it is two dozen that compress badly.
      output: { codeSplitting: { groups: [{ name: 'shell', tags: ['$initial'] }] } },
    },
    chunkSizeWarningLimit: 1000,
    reportCompressedSize: false,
    license: { fileName: 'licenses.md' },
  },
  server: { proxy: { '/api': { target: 'http://127.0.0.1:3000', changeOrigin: false } } },
});
