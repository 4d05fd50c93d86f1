// The rules as JSON text. It is sent as it was typed, so the server sees every digit, and a field given twice.

import { Problem } from '../../api/client.js';
import { printExactly } from '../../api/exact-json.js';
import { h } from '../../ui/dom.js';

/** @import { DocumentFields } from '../../ui/versions/document-editor.js' */
/** @import { Rules } from './documents.js' */

/** The fields of a request that are not rules. */
const METADATA = ['version', 'by', 'note', 'dryRun'];

const EXAMPLE = `{
  "limits": [
    {"token": "shop", "concurrent": 200},
    {"label": "user", "perSecond": 5}
  ],
  "resources": {
    "accounts.*": {
      "balance": "least-in-flight",
      "breaker": {"failureRate": 0.5},
      "canary": {"version": "v2", "percent": 10}
    },
    "prices.quote": {
      "calls": {"retries": 2, "fallback": 0}
    }
  },
  "instances": [
    {"application": "accounts", "weight": 3}
  ],
  "alerts": {"oldAfter": "30m"}
}`;

/** @type {DocumentFields<Rules, string>} */
export const rulesEditor = {
  begin: ({ version, ...rules }) => printExactly(rules),

  fields: (text, change, refused) =>
    h(
      'div.rules-editor',
      h(
        'label',
        'The rules, as JSON',
        h('textarea', {
          id: 'rules-text',
          value: text,
          spellcheck: 'false',
          autocapitalize: 'off',
          'aria-invalid': String(refused),
          'aria-describedby': 'edit-problem',
          oninput: (event) => change(event.target.value),
        }),
      ),
      h('div.block', h('h4', 'An example'), h('pre.muted', EXAMPLE)),
    ),

  body(text, metadata) {
    const fields = Object.keys(parse(text));
    const reserved = fields.find((field) => METADATA.includes(field));
    if (reserved) {
      throw new Problem(400, `remove the field "${reserved}": it is no rule, and the console sets it`);
    }
    // The metadata goes last, so the lines and columns in a refusal are those of the text.
    return text.trimEnd().slice(0, -1) + (fields.length > 0 ? ',' : '') + JSON.stringify(metadata).slice(1);
  },

  rebase: (text) => text,
  rebaseNote: 'Your text replaces the whole document, so copy into it what should stay of the changes below.',
};

/**
 * @param {string} text
 * @returns {object}
 */
function parse(text) {
  /** @type {unknown} */
  let rules;
  try {
    rules = text.trim() && JSON.parse(text);
  } catch (thrown) {
    throw new Problem(400, `this is not JSON: ${/** @type {SyntaxError} */ (thrown).message}`);
  }
  if (typeof rules !== 'object' || rules === null || Array.isArray(rules)) {
    throw new Problem(400, 'the rules are one JSON object; for none, write {}');
  }
  return rules;
}
