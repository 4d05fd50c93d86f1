// What surrounds every page: the menu, who is signed in, and the warning that data is stale.

import { isOperator } from '../api/permissions.js';
import { address, go, transactionPath } from '../ui/address.js';
import { formField, h } from '../ui/dom.js';
import { capital, duration } from '../ui/format.js';
import { icon } from '../ui/icons.js';
import { present } from '../ui/present.js';
import { isDark, toggleTheme } from './theme.js';

/** @import { Identity } from '../api/documents.js' */
/** @import { AnyPoller, Poller } from '../api/poller.js' */
/** @import { Content, FormEvent } from '../ui/content.js' */
/** @import { Page } from './section.js' */

const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

/**
 * @param {object} state
 * @param {Page[]} state.pages
 * @param {string} state.path
 * @param {Poller<Identity>} state.identity
 * @param {AnyPoller[]} state.pollers the page's
 * @param {() => void} state.redraw
 * @param {() => void} state.onSignOut
 * @param {Content} content
 * @returns {Content}
 */
export function shell({ pages, path, identity, pollers, redraw, onSignOut }, content) {
  const silent = [...pollers, identity].filter((poller) => poller.problem && !poller.problem.isRefusal);
  return [
    h('button.skip', { type: 'button', onclick: () => document.querySelector('main')?.focus() }, 'Skip to the page'),
    h(
      'header.top',
      h('span.brand', h('img', { src: 'console/icon.svg', alt: '' }), 'Entente'),
      menu(pages, path),
      h('div.tools', xidField(), themeToggle(redraw), account(identity.data, onSignOut)),
    ),
    h('div.outage', { role: 'alert' }, silent.length > 0 && outage(silent)),
    h('main', { tabindex: -1 }, content),
    h('footer', `Times are in ${ZONE}.`),
  ];
}

/**
 * @param {Page[]} pages
 * @param {string} path
 */
function menu(pages, path) {
  const section = `/${path.split('/')[1]}`;
  return h(
    'nav',
    { 'aria-label': 'Pages' },
    pages
      .filter((page) => page.title)
      .map((page) => h('a', { href: address(page.path), 'aria-current': page.path === section && 'page' }, page.title)),
  );
}

function xidField() {
  /** @param {FormEvent} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const field = formField(event.target, 'jump');
    const xid = field.value.trim();
    if (xid) {
      field.value = '';
      field.blur();
      go(address(transactionPath(xid)));
    }
  };
  return h(
    'form.jump',
    { role: 'search', onsubmit },
    h('input', {
      id: 'jump',
      placeholder: 'Go to xid',
      'aria-label': 'Go to xid',
      'aria-keyshortcuts': '/',
      autocomplete: 'off',
      spellcheck: 'false',
    }),
    h('kbd', { 'aria-hidden': 'true' }, '/'),
  );
}

/** @param {() => void} redraw */
function themeToggle(redraw) {
  const label = isDark() ? 'Light theme' : 'Dark theme';
  const onclick = () => {
    toggleTheme();
    redraw();
  };
  return h(
    'button.quiet',
    { type: 'button', title: label, 'aria-label': label, onclick },
    icon(isDark() ? 'sun' : 'moon'),
  );
}

/**
 * @param {Identity | undefined} identity
 * @param {() => void} onSignOut
 */
function account(identity, onSignOut) {
  if (!identity?.name) {
    return null;
  }
  const roles = Object.entries(identity.roles).map(([role, resources]) => `${role} of ${resources.join(', ')}`);
  const role = isOperator(identity) ? 'operator' : identity.roles.viewer ? 'viewer' : 'no viewer';
  return [
    h('span.account', { title: roles.join('\n') }, h('strong', identity.name), ` ${role}`),
    h('button', { type: 'button', onclick: onSignOut }, 'Sign out'),
  ];
}

/** @param {AnyPoller[]} silent those that get no answer */
function outage(silent) {
  const answers = silent.flatMap((poller) => poller.answeredAt ?? []);
  return h(
    'p',
    icon('bad'),
    h('strong', `${capital(present(silent[0].problem).message)}.`),
    answers.length > 0 && ' What you see is stale',
    // A screen reader would read the whole warning again at each tick.
    answers.length > 0 && [h('span', { 'aria-hidden': 'true' }, `, from ${ago(Math.min(...answers))}`), '.'],
    ' The console keeps trying.',
  );
}

/** @param {number} at */
function ago(at) {
  return `${duration(Math.max(1, Math.round((Date.now() - at) / 1000)) * 1000)} ago`;
}
