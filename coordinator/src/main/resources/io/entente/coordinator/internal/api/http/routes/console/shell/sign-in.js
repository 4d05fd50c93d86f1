// The form that asks for a token. It leaves the address alone, so the page that was wanted opens next.

import { request } from '../api/client.js';
import { saveToken } from '../api/token.js';
import { formField, h } from '../ui/dom.js';
import { capital } from '../ui/format.js';
import { note } from '../ui/widgets.js';

/** @import { Problem } from '../api/client.js' */
/** @import { FormEvent, View } from '../ui/content.js' */

const NOT_TAKEN = 'The coordinator does not take this token.';

/**
 * @param {object} options
 * @param {string | null} options.reason why the last session ended
 * @param {() => void} options.redraw
 * @param {() => void} options.onSignedIn
 * @returns {View}
 */
export function signInForm({ reason, redraw, onSignedIn }) {
  let message = reason;
  let checking = false;

  /** @param {FormEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (checking) {
      return;
    }
    const field = formField(event.target, 'token');
    const candidate = field.value.trim();
    checking = true;
    message = await tokenError(candidate);
    checking = false;
    if (message) {
      field.select();
      redraw();
    } else {
      saveToken(candidate);
      onSignedIn();
    }
  }

  return () =>
    h(
      'main.sign-in',
      h(
        'form.panel',
        { onsubmit },
        h('span.brand', h('img', { src: 'console/icon.svg', alt: '' }), 'Entente'),
        h('h1', 'Sign in'),
        h('div', { role: 'alert' }, message && note('bad', message)),
        h('label', 'Token', h('input', { id: 'token', type: 'password', required: true, autocomplete: 'off' })),
        h('button.primary', { type: 'submit' }, 'Sign in'),
        h(
          'p.muted',
          'It is kept until this tab closes. To make one, run ',
          h('code', 'entente token create NAME --role viewer'),
          ', or ',
          h('code', 'operator'),
          ' to repair too.',
        ),
      ),
    );
}

/** @param {string} candidate */
async function tokenError(candidate) {
  if (!/^[!-~]+$/.test(candidate)) {
    return NOT_TAKEN; // No header could carry it.
  }
  try {
    await request('/identity', { candidate });
    return null;
  } catch (thrown) {
    const problem = /** @type {Problem} */ (thrown);
    return problem.status === 401 ? NOT_TAKEN : `${capital(problem.message)}.`;
  }
}
