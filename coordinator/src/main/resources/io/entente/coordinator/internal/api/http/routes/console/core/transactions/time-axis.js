// The waterfall's scale. An hour of retries would leave every other call a sliver, so one stretch in
// which nothing starts or ends is drawn shorter than it was.

/** A stretch is shortened if it takes this share of the whole time, or more. */
const SHORTEN_FROM_SHARE = 0.8;
/** The width that it then gets. */
const SHORTENED_PERCENT = 40;

/** @typedef {{from: number, to: number}} TimeSpan */
/** @typedef {{percent: (at: number) => number, shortened: TimeSpan | undefined}} TimeAxis */

/**
 * @param {number} start
 * @param {number} end
 * @param {number[]} moments those at which a call started or ended
 * @returns {TimeAxis}
 */
export function timeAxis(start, end, moments) {
  /** @param {number} at */
  const clamp = (at) => Math.max(Math.min(at, end), start);
  const sorted = [start, end, ...moments].map(clamp).sort((a, b) => a - b);
  const { from, to } = sorted
    .slice(1)
    .map((at, index) => ({ from: sorted[index], to: at }))
    .reduce((longest, each) => (each.to - each.from > longest.to - longest.from ? each : longest));
  const span = Math.max(end - start, 1);
  const rest = span - (to - from);
  if (to - from < SHORTEN_FROM_SHARE * span || to - from < 1000 || rest === 0) {
    return { percent: (at) => (100 * (clamp(at) - start)) / span, shortened: undefined };
  }
  /** @param {number} at */
  const percent = (at) => {
    const within = Math.max(Math.min(at, to), from) - from;
    return (
      ((100 - SHORTENED_PERCENT) * (clamp(at) - start - within)) / rest + (SHORTENED_PERCENT * within) / (to - from)
    );
  };
  return { percent, shortened: { from, to } };
}
