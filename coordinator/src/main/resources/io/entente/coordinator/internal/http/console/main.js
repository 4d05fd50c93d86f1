// Starts the console, and shows either the sign-in form or the page that the address names.

import { currentAddress, match } from './ui/address.js';
import { apiEvents } from './api/client.js';
import { h, render, visible } from './ui/dom.js';
import { forgetDrafts } from './ui/versions/drafts.js';
import { setServerTime } from './ui/format.js';
import { pages } from './sections.js';
import { keepToken, token } from './api/token.js';
import { shell } from './shell/shell.js';
import { signInForm } from './shell/sign-in.js';
import { Visit } from './shell/page-context.js';
import { empty, heading, panel } from './ui/widgets.js';

const NO_PAGE = {
  title: 'No such page',
  open: () => () => [
    heading('No such page'),
    panel({}, empty('This address names no page', h('a', { href: '#/' }, 'Go to the overview'))),
  ],
};

const root = document.getElementById('console');

/** The requests that outlast a page. It is undefined while the sign-in form shows. */
let session;
let identity;
let visit;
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

function enter() {
  session = new Visit({ redraw });
  identity = session.watch('/identity', { everyMs: 5000 });
  // Ages and countdowns go by the coordinator's clock.
  session.watch('/overview', { everyMs: 60_000, onData: (overview) => setServerTime(overview.at) });
  openPage();
}

function leave(reason) {
  session?.end();
  visit?.end();
  session = visit = undefined;
  keepToken(null);
  document.title = 'Sign in · Entente';
  view = signInForm({ reason, redraw, onSignedIn: enter });
  draw();
  document.getElementById('token').focus();
}

function signOut() {
  forgetDrafts();
  leave(null);
}

function openPage() {
  const { path, query } = currentAddress();
  const page = pages.find((each) => match(each.path, path)) ?? NO_PAGE;
  const variables = page === NO_PAGE ? [] : match(page.path, path);
  const staysAt = visit?.path === path && document.activeElement.id;
  visit?.end();
  visit = new Visit({ redraw, path, variables, query, identity });
  const content = page.open(visit);
  const key = location.hash;
  view = () =>
    shell({ path, identity, sources: visit.sources, redraw, onSignOut: signOut }, h('div.page', { key }, content()));
  document.title = `${visible(page.title ?? page.name ?? variables.join(' '))} · Entente`;
  draw();
  // A new search keeps the focus in its field. A new page starts from its top.
  ((staysAt && document.getElementById(staysAt)) || document.querySelector('main')).focus({ preventScroll: true });
  scrollTo(0, 0);
}

function start() {
  addEventListener('hashchange', () => session && openPage());
  apiEvents.addEventListener('unauthenticated', () => {
    if (session) {
      leave(token() && 'The coordinator no longer takes your token. It may have been revoked.');
    }
  });
  addEventListener('keydown', (event) => {
    const jump = document.getElementById('jump');
    if (
      jump &&
      event.key === '/' &&
      !event.ctrlKey &&
      !event.metaKey &&
      !event.target.closest('input, textarea, select, dialog')
    ) {
      event.preventDefault();
      jump.focus();
    }
  });
  setInterval(() => document.hidden || redraw(), 1000);
  enter();
}

// An older browser would round numbers without a word. It keeps the page's note on what is needed.
if (JSON.rawJSON) {
  start();
}
