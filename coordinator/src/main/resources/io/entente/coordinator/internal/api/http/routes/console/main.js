// Starts the console, and shows either the sign-in form or the page that the address names.

import { apiEvents } from './api/client.js';
import { saveToken, token } from './api/token.js';
import { sections } from './sections.js';
import { PageContext } from './shell/page-context.js';
import { shell } from './shell/shell.js';
import { signInForm } from './shell/sign-in.js';
import { currentAddress, match } from './ui/address.js';
import { h, render, visible } from './ui/dom.js';
import { setServerTime } from './ui/format.js';
import { present } from './ui/present.js';
import { forgetDrafts } from './ui/versions/drafts.js';
import { empty, heading, panel } from './ui/widgets.js';

/** @import { Identity, Overview } from './api/documents.js' */
/** @import { Poller } from './api/poller.js' */
/** @import { Page } from './shell/section.js' */
/** @import { View } from './ui/content.js' */

/** @type {Page} */
const NO_PAGE = {
  path: '',
  title: 'No such page',
  open: () => () => [
    heading('No such page'),
    panel({}, empty('This address names no page', h('a', { href: '#/' }, 'Go to the overview'))),
  ],
};

const pages = sections.flatMap((section) => section.pages ?? []);
const root = present(document.getElementById('console'));

/** @type {PageContext | undefined} Owns the requests that outlast a page, while someone is signed in. */
let signedIn;
/** @type {Poller<Identity>} */
let identity;
/** @type {PageContext | undefined} */
let context;
/** @type {View} */
let view;
let redrawIsDue = false;

function draw() {
  redrawIsDue = false;
  render(root, view());
}

function redraw() {
  if (!redrawIsDue) {
    redrawIsDue = true;
    queueMicrotask(draw);
  }
}

function showPages() {
  signedIn = new PageContext({ redraw });
  identity = signedIn.watch('/identity', { everyMs: 5000 });
  // Ages and countdowns go by the coordinator's clock.
  signedIn.watch('/overview', {
    everyMs: 60_000,
    onData: (/** @type {Overview} */ overview) => setServerTime(overview.at),
  });
  openPage();
}

/** @param {string | null} reason why the last session ended */
function showSignIn(reason) {
  signedIn?.end();
  context?.end();
  signedIn = context = undefined;
  saveToken(null);
  document.title = 'Sign in · Entente';
  view = signInForm({ reason, redraw, onSignedIn: showPages });
  draw();
  document.getElementById('token')?.focus();
}

function signOut() {
  forgetDrafts();
  showSignIn(null);
}

function openPage() {
  const { path, query } = currentAddress();
  const page = pages.find((each) => match(each.path, path)) ?? NO_PAGE;
  const variables = match(page.path, path) ?? [];
  const focusedId = context?.path === path && document.activeElement?.id;
  context?.end();
  context = new PageContext({ redraw, path, variables, query, identity, sections });
  const content = page.open(context);
  const key = location.hash;
  const state = { pages, path, identity, pollers: context.pollers, redraw, onSignOut: signOut };
  view = () => shell(state, h('div.page', { key }, content()));
  document.title = `${visible(page.title ?? page.name ?? variables.join(' '))} · Entente`;
  draw();
  // A new search keeps the focus in its field. A new page starts from its top.
  ((focusedId && document.getElementById(focusedId)) || document.querySelector('main'))?.focus({ preventScroll: true });
  scrollTo(0, 0);
}

/**
 * @param {string} href
 * @returns {Promise<unknown>} settles even if the stylesheet fails, since a page without it is still of use
 */
function loadStylesheet(href) {
  return new Promise((resolve) => {
    const link = document.createElement('link');
    document.head.append(Object.assign(link, { rel: 'stylesheet', href, onload: resolve, onerror: resolve }));
  });
}

function start() {
  addEventListener('hashchange', () => signedIn && openPage());
  apiEvents.addEventListener('unauthenticated', () => {
    if (signedIn) {
      showSignIn(token() && 'The coordinator no longer takes your token. It may have been revoked.');
    }
  });
  addEventListener('keydown', (event) => {
    const jump = document.getElementById('jump');
    if (
      jump &&
      event.key === '/' &&
      !event.ctrlKey &&
      !event.metaKey &&
      !(event.target instanceof Element && event.target.closest('input, textarea, select, dialog'))
    ) {
      event.preventDefault();
      jump.focus();
    }
  });
  setInterval(() => document.hidden || redraw(), 1000);
  showPages();
}

// An older browser would silently round large numbers, so it is left with index.html's note on what is needed.
if ('rawJSON' in JSON) {
  await Promise.all(sections.flatMap((section) => section.stylesheets ?? []).map(loadStylesheet));
  start();
}
