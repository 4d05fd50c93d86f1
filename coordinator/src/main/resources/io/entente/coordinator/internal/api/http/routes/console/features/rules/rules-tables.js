// The rules for reading: a table for each section that has any.

import { printInline } from '../../api/exact-json.js';
import { instanceBadge } from '../../core/participants/instance-badge.js';
import { h } from '../../ui/dom.js';
import { empty, expander, table } from '../../ui/widgets.js';

/** @import { Content } from '../../ui/content.js' */
/** @import { Column, Expander } from '../../ui/widgets.js' */
/** @import { InstanceRule, Limit, Rules } from './documents.js' */

const SHOWN = 50;

const SECTIONS = [
  section({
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
  }),
  section({
    title: 'Resources',
    about: 'A resource takes each setting from the narrowest pattern that has it.',
    rows: (rules) => Object.entries(rules.resources ?? {}),
    columns: [
      { title: 'Pattern', cell: ([pattern]) => h('span.name', pattern) },
      { title: 'Settings', cell: ([, rule]) => settings(rule), kind: 'wide' },
    ],
  }),
  section({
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
  }),
  section({
    title: 'Alerts',
    about: 'Each holds over the server’s setting of that name.',
    rows: (rules) => Object.entries(rules.alerts ?? {}),
    columns: [
      { title: 'Setting', cell: ([name]) => h('span.name', name) },
      { title: 'Value', cell: ([, value]) => [value].flat().map(plain).join(', ') || unset('–'), kind: 'wide' },
    ],
  }),
];

/**
 * @param {() => void} redraw
 * @returns {(rules: Rules) => Content}
 */
export function rulesTables(redraw) {
  const expanders = SECTIONS.map(() => expander(redraw));
  return (rules) => {
    const tables = SECTIONS.map((show, index) => show(rules, expanders[index]));
    return tables.some(Boolean)
      ? tables
      : empty(
          'No rules',
          'Nothing is limited or cut off, and instances take turns. An operator can add limits, breakers, canary releases and thresholds for alerts here, with no restart.',
        );
  };
}

/**
 * @template T
 * @param {{title: string, about: string, rows: (rules: Rules) => T[], columns: Column<NoInfer<T>>[]}} description
 * @returns {(rules: Rules, rest: Expander) => Content} shows the section's table, or nothing if it has no rule
 */
function section({ title, about, rows, columns }) {
  return (rules, rest) => {
    const all = rows(rules);
    const shown = rest.all ? all : all.slice(0, SHOWN);
    return (
      all.length > 0 &&
      h(
        'section.rules',
        { key: title, id: title.toLowerCase() },
        h('div.subjects', h('h3', title), h('span.muted', about)),
        table(shown, (row, index) => index, columns),
        rest.foot(shown.length, all.length),
      )
    );
  };
}

/** @param {unknown} value */
function plain(value) {
  return typeof value === 'string' ? value : printInline(value);
}

/** @param {string} text */
function unset(text) {
  return h('span.muted', text);
}

/**
 * @template {string} F
 * @param {string} title
 * @param {F} field
 * @returns {Column<Partial<Record<F, number>>>}
 */
function figure(title, field) {
  return { title, cell: (row) => (row[field] == null ? unset('–') : plain(row[field])), kind: 'figure' };
}

/**
 * @param {string} title
 * @param {'application' | 'instance' | 'version'} field
 * @returns {Column<InstanceRule>}
 */
function selector(title, field) {
  return { title, cell: (row) => (row[field] == null ? unset('any') : h('span.name', row[field])) };
}

/** @param {Limit} limit */
function scope({ token, resource, label, value }) {
  const parts = [
    token != null && ['token ', h('code', token)],
    resource != null && ['resource ', h('code', resource)],
    label != null &&
      (value == null ? ['each value of label ', h('code', label)] : ['label ', h('code.prose', `${label}=${value}`)]),
  ].filter(Boolean);
  return parts.length > 0 ? parts.map((each, index) => [index > 0 && ' with ', each]) : 'all work';
}

/** @param {object} rule */
function settings(rule) {
  const entries = Object.entries(rule);
  return entries.length === 0
    ? unset('none')
    : h(
        'dl.settings',
        entries.map(([name, setting]) => [h('dt', name), h('dd', fields(setting))]),
      );
}

/** @param {unknown} setting */
function fields(setting) {
  if (typeof setting !== 'object' || setting === null) {
    return plain(setting);
  }
  // A fallback is any JSON, where "1" and 1 differ.
  const chips = Object.entries(setting).map(([name, value]) =>
    h('span.chip', h('bdi', name), ' ', h('bdi', name === 'fallback' ? printInline(value) : plain(value))),
  );
  return chips.length > 0 ? h('span.row.wraps', chips) : unset('with its defaults');
}
