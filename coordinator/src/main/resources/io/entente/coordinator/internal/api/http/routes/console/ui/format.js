// Times, durations and counts, for people.

import { h } from './dom.js';

/** @import { Content } from './content.js' */

/** How far the coordinator's clock is ahead of the browser's. */
let skewMs = 0;

/** @param {string} at the coordinator's time, from an answer that has just come */
export function setServerTime(at) {
  skewMs = Date.parse(at) - Date.now();
}

/**
 * @param {number} [browserMs] another moment, by the browser's clock
 * @returns {number} the coordinator's time, in milliseconds since the epoch
 */
export function now(browserMs = Date.now()) {
  return browserMs + skewMs;
}

/**
 * @param {number} ms
 * @returns {string} such as `8 ms`, `2.5 s` or `3 h 12 min`
 */
export function duration(ms) {
  const seconds = Math.floor(ms / 1000);
  if (ms < 1000) {
    return `${number(Math.max(ms, 0))} ms`;
  } else if (seconds < 60) {
    return `${seconds < 10 ? Math.floor(ms / 100) / 10 : seconds} s`;
  }
  const [large, small, largeUnit, smallUnit] =
    seconds < 3600 ? [60, 1, 'min', 's'] : seconds < 86_400 ? [3600, 60, 'h', 'min'] : [86_400, 3600, 'd', 'h'];
  const rest = Math.floor((seconds % large) / small);
  return `${Math.floor(seconds / large)} ${largeUnit}${rest ? ` ${rest} ${smallUnit}` : ''}`;
}

/**
 * @param {string | number} at
 * @param {number} [asOf]
 * @returns {string} the time since then, in whole seconds
 */
export function age(at, asOf = now()) {
  const seconds = Math.floor((asOf - new Date(at).getTime()) / 1000);
  return seconds < 1 ? '<1 s' : duration(seconds * 1000);
}

/**
 * @param {string} at
 * @returns {string} `in 4 s`, or `now` once it is due
 */
export function due(at) {
  const seconds = Math.ceil((Date.parse(at) - now()) / 1000);
  return seconds < 1 ? 'now' : `in ${duration(seconds * 1000)}`;
}

/**
 * A moment in the browser's zone, with its date unless that is today.
 *
 * @param {string | number} at
 * @param {{precise?: boolean}} [options] whether to give milliseconds
 * @returns {Content}
 */
export function time(at, { precise } = {}) {
  const moment = new Date(at);
  const [day, clock] = localParts(moment);
  return h(
    'time',
    { datetime: moment.toISOString(), title: moment.toISOString() },
    (day === localParts(new Date(now()))[0] ? '' : `${day} `) + clock.slice(0, precise ? 12 : 8),
  );
}

/** @param {Date} moment */
function localParts(moment) {
  return new Date(moment.getTime() - moment.getTimezoneOffset() * 60_000).toISOString().split('T');
}

const ROUGH = new Intl.NumberFormat('en', { maximumFractionDigits: 1 });

/**
 * @param {number} value
 * @returns {string} with separators, and a decimal only if it is small
 */
export function number(value) {
  return ROUGH.format(value < 10 ? value : Math.round(value));
}

/**
 * @param {number} amount
 * @param {string} one
 * @param {string} [many]
 * @returns {string} such as `1 call` or `1,200 calls`
 */
export function count(amount, one, many = `${one}s`) {
  return `${number(amount)} ${amount === 1 ? one : many}`;
}

/**
 * @param {string} text
 * @returns {string} with a capital first letter
 */
export function capital(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * @param {string} name one of the API's, such as `ROLLING_BACK` or `commit-decided`
 * @returns {string} `Rolling back`, `Commit decided`
 */
export function words(name) {
  return capital(name.toLowerCase().replace(/[_-]/g, ' '));
}
