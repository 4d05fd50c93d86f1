// A small line chart of the overview's samples.

import { h } from '../../ui/dom.js';
import { present } from '../../ui/present.js';

/** @import { Overview, Sample } from '../../api/documents.js' */
/** @import { Content } from '../../ui/content.js' */
/** @import { Tone } from '../../ui/icons.js' */

/** @typedef {Exclude<keyof Sample, 'at'>} SampleField */
/** @typedef {{field: SampleField, title: string, tone: Tone, dashed?: boolean}} ChartLine */
/** @typedef {{at: string} & Partial<Record<SampleField, number | null>>} ChartStep */

const SPAN_MS = 5 * 60_000;
/** The time that one point covers. A point for each second would be mostly noise. */
const STEP_MS = 5000;
/** How many of the latest samples the figure in the legend covers. */
const RECENT = 10;
const WIDTH = 300;
const HEIGHT = 100;

/**
 * @param {object} chart
 * @param {Overview} chart.overview
 * @param {ChartLine[]} chart.lines
 * @param {(value: number) => string} chart.format
 * @param {(values: number[]) => number} chart.combine makes one figure of the values of several seconds
 * @returns {Content}
 */
export function lineChart({ overview, lines, format, combine }) {
  /** @type {(seconds: Sample[], field: SampleField) => number | null} */
  const figure = (seconds, field) => {
    const values = seconds.map((sample) => sample[field]).filter((value) => value != null);
    return values.length > 0 ? combine(values) : null;
  };
  /** @param {SampleField} field */
  const current = (field) => {
    const value = figure(overview.samples.slice(-RECENT), field);
    return value === null ? '–' : format(value);
  };
  // Steps begin at fixed times, so that the line keeps its shape from poll to poll.
  const steps = Map.groupBy(overview.samples, (sample) => Math.floor(Date.parse(sample.at) / STEP_MS));
  /** @type {ChartStep[]} */
  const samples = [...steps.values()].map((seconds) => ({
    at: present(seconds.at(-1)).at,
    ...Object.fromEntries(lines.map(({ field }) => [field, figure(seconds, field)])),
  }));
  const top = roundUp(Math.max(1, ...lines.flatMap(({ field }) => samples.map((sample) => sample[field] ?? 0))));
  const end = Date.parse(overview.at);
  /** @type {(sample: ChartStep, field: SampleField) => string} */
  const point = (sample, field) => {
    const x = WIDTH * (1 - (end - Date.parse(sample.at)) / SPAN_MS);
    const y = HEIGHT * (1 - (sample[field] ?? 0) / top);
    return `${x.toFixed(1)} ${y.toFixed(1)}`;
  };
  return h(
    'div.chart',
    h(
      'dl.legend',
      lines.map(({ field, title, tone, dashed }) =>
        h(
          'div',
          h('dt', h('span.swatch', { 'data-tone': tone, 'data-dashed': dashed }), title),
          h('dd', current(field)),
        ),
      ),
    ),
    h('span.axis', format(top)),
    h(
      'svg',
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: 'none', 'aria-hidden': 'true' },
      h('path.grid', { d: [0, HEIGHT / 2, HEIGHT].map((y) => `M0 ${y}H${WIDTH}`).join('') }),
      lines.map(({ field, tone, dashed }) =>
        h('path.line', { 'data-tone': tone, 'data-dashed': dashed, d: outline(samples, field, point) }),
      ),
    ),
    h('span.axis', h('span', '5 min ago'), h('span', 'now')),
  );
}

/**
 * A step with no value breaks the line, and a value on its own is a dot.
 *
 * @param {ChartStep[]} samples
 * @param {SampleField} field
 * @param {(sample: ChartStep, field: SampleField) => string} point
 */
function outline(samples, field, point) {
  return samples
    .map((sample, index) => {
      if (sample[field] == null) {
        return '';
      }
      return samples[index - 1]?.[field] == null ? `M${point(sample, field)}h0` : `L${point(sample, field)}`;
    })
    .join('');
}

/** @param {number} value */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((step) => step * power >= value) ?? 10);
}
