// ESLint's rules for the console and for examples/http. bin/lint runs it from the repository's root.
'use strict';
const js = require('@eslint/js');
const globals = require('globals');

const CONSOLE = 'coordinator/src/main/resources/**/console';

/** Refuses the imports whose path matches. */
function noImportOf(regex, message) {
  return { 'no-restricted-imports': ['error', { patterns: [{ regex, message }] }] };
}

const NO_FEATURE = 'Only sections.js names a feature. Add to a core page through shell/section.d.ts.';

module.exports = [
  js.configs.recommended,
  {
    rules: {
      complexity: ['error', 20],
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      'max-lines': ['error', 500],
      'no-eval': 'error',
      'no-implied-eval': 'error',
      'no-new-func': 'error',
      'no-unused-vars': ['error', { ignoreRestSiblings: true }],
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  {
    files: [`${CONSOLE}/**/*.js`],
    languageOptions: { globals: globals.browser },
    rules: noImportOf('(^|/)features/', NO_FEATURE),
  },
  // A feature may leave its own folder only for the shared ones.
  {
    files: [`${CONSOLE}/features/*/*.js`],
    rules: noImportOf('^\\.\\./(?!\\.\\./(api|core|shell|ui)/)', NO_FEATURE),
  },
  {
    files: [`${CONSOLE}/features/*/*/*.js`],
    rules: noImportOf('^\\.\\./\\.\\./(?!\\.\\./(api|core|shell|ui)/)', NO_FEATURE),
  },
  {
    files: ['examples/http/**/*.js'],
    languageOptions: { sourceType: 'commonjs', globals: globals.node },
  },
];
