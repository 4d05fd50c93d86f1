// The rules for reading: a table for each section that has any.

import { printInline } from '../../api/exact-json.js';
import { instanceBadge } from '../../core/participants/instance-badge.js';
import { h } from '../../ui/dom.js';
import { empty, expander, table } from '../../ui/widgets.js';

/** @import { Content } from '../../ui/dom.js' */

const SHOWN = 50;

const SECTIONS = [
  {
    title: 'Limits',
    about: 'Work must pass every limit that selects it.',
    rows: (rules) => rules.limits ?? [],
    columns: [
      { title: 'Applies to', cell: (limit) => h('div.scope', scope(limit)) },
      figure('Per second', 'perSecond'),
      figure('Burst', 'burst'),
      figure('Concurrent', 'concurrent'),
      { title: 'Waits up to', cell: ({ maxWait }) => maxWait ?? unset('–'), kind: 'wide' },
    ],
  },
  {
    title: 'Resources',
    about: 'A resource takes each setting from the narrowest pattern that has it.',
    rows: (rules) => Object.entries(rules.resources ?? {}),
    columns: [
      { title: 'Pattern', cell: ([pattern]) => h('span.name', pattern) },
      { title: 'Settings', cell: ([, rule]) => settings(rule), kind: 'wide' },
    ],
  },
  {
    title: 'Instances',
    about: 'A later rule holds over an earlier one.',
    rows: (rules) => rules.instances ?? [],
    columns: [
      selector('Application', 'application'),
      selector('Instance', 'instance'),
      selector('Version', 'version'),
      figure('Weight', 'weight'),
      { title: 'State', cell: ({ state }) => (state ? instanceBadge(state) : unset('–')), kind: 'wide' },
    ],
  },
  {
    title: 'Alerts',
    about: 'Each holds over the server’s setting of that name.',
    rows: (rules) => Object.entries(rules.alerts ?? {}),
    columns: [
      { title: 'Setting', cell: ([name]) => h('span.name', name) },
      { title: 'Value', cell: ([, value]) => [value].flat().map(plain).join(', ') || unset('–'), kind: 'wide' },
    ],
  },
];

/**
 * @param {() => void} redraw
 * @returns {(rules: object) => Content}
 */
export function rulesTables(redraw) {
  const sections = SECTIONS.map((section) => ({ ...section, rest: expander(redraw) }));
  return (rules) => {
    const filled = sections.filter((section) => section.rows(rules).length > 0);
    return filled.length > 0
      ? filled.map((section) => part(section, section.rows(rules)))
      : empty(
          'No rules',
          'Nothing is limited or cut off, and instances take turns. An operator can add limits, breakers, canary releases and thresholds for alerts here, with no restart.',
        );
  };
}

function part({ title, about, columns, rest }, rows) {
  const shown = rest.all ? rows : rows.slice(0, SHOWN);
  return h(
    'section.rules',
    { key: title, id: title.toLowerCase() },
    h('div.subjects', h('h3', title), h('span.muted', about)),
    table(shown, (row, index) => index, columns),
    rest.foot(shown.length, rows.length),
  );
}

function plain(value) {
  return typeof value === 'string' ? value : printInline(value);
}

function unset(text) {
  return h('span.muted', text);
}

function figure(title, field) {
  return { title, cell: (row) => (row[field] == null ? unset('–') : plain(row[field])), kind: 'figure' };
}

function selector(title, field) {
  return { title, cell: (row) => (row[field] == null ? unset('any') : h('span.name', row[field])) };
}

function scope({ token, resource, label, value }) {
  const parts = [
    token != null && ['token ', h('code', token)],
    resource != null && ['resource ', h('code', resource)],
    label != null &&
      (value == null ? ['each value of label ', h('code', label)] : ['label ', h('code.prose', `${label}=${value}`)]),
  ].filter(Boolean);
  return parts.length > 0 ? parts.map((each, index) => [index > 0 && ' with ', each]) : 'all work';
}

function settings(rule) {
  const entries = Object.entries(rule);
  return entries.length === 0
    ? unset('none')
    : h(
        'dl.settings',
        entries.map(([name, setting]) => [h('dt', name), h('dd', fields(setting))]),
      );
}

function fields(setting) {
  if (typeof setting !== 'object') {
    return plain(setting);
  }
  // A fallback is any JSON, where "1" and 1 differ.
  const chips = Object.entries(setting).map(([name, value]) =>
    h('span.chip', h('bdi', name), ' ', h('bdi', name === 'fallback' ? printInline(value) : plain(value))),
  );
  return chips.length > 0 ? h('span.row.wraps', chips) : unset('with its defaults');
}
