// Where a graph's branches and edges go, in pixels.

/** @import { BranchState } from '../../core/transactions/branch-state.js' */

const NODE_HEIGHT = 52;
const GAP = { x: 36, y: 12 };

/** Room on the left for the dot that the graph starts from. */
const LEFT_MARGIN = 40;

/** @typedef {{x: number, y: number}} Point */

/**
 * Puts each branch one column to the right of the last that it waits for.
 *
 * @param {BranchState[]} branches
 * @param {{width?: number, gap?: number}} [sizes] of a branch, and between two columns
 * @returns {{
 *   width: number,
 *   height: number,
 *   boxes: Map<string, {x: number, y: number, width: number, height: number}>,
 *   edges: {from: string | null, to: string, path: string, early: Point, late: Point}[],
 * }} `early` and `late` lie on an edge, where it has parted from others at its end and at its start
 */
export function layOut(branches, { width = nodeWidth(branches), gap = GAP.x } = {}) {
  const before = predecessors(branches);
  const depths = new Map();
  const depth = (name) => {
    if (!depths.has(name)) {
      depths.set(name, Math.max(-1, ...before.get(name).map(depth)) + 1);
    }
    return depths.get(name);
  };
  const columns = Map.groupBy(before.keys(), depth);
  const extent = (rows) => rows * (NODE_HEIGHT + GAP.y) - GAP.y;
  const rows = Math.max(...[...columns.values()].map((names) => names.length));
  const skips = [...before].some(([name, earlier]) => earlier.some((each) => depth(name) - depth(each) > 1));
  const height = extent(rows) + (skips ? 2 * GAP.y : 0);
  const boxes = new Map();
  for (const [column, names] of columns) {
    names.forEach((name, row) =>
      boxes.set(name, {
        x: LEFT_MARGIN + column * (width + gap),
        y: (height - extent(names.length)) / 2 + row * (NODE_HEIGHT + GAP.y),
        width,
        height: NODE_HEIGHT,
      }),
    );
  }
  const middle = NODE_HEIGHT / 2;
  const edges = [...before].flatMap(([to, earlier]) =>
    (earlier.length > 0 ? earlier : [null]).map((from) => {
      const start =
        from === null ? { x: 9, y: height / 2 } : { x: boxes.get(from).x + width, y: boxes.get(from).y + middle };
      return { from, to, ...edge(start, { x: boxes.get(to).x, y: boxes.get(to).y + middle }, height, gap) };
    }),
  );
  return { boxes, edges, height, width: LEFT_MARGIN + columns.size * (width + gap) - gap };
}

/** An estimate from the longest text. What does not fit is cut, and is whole beside the graph. */
function nodeWidth(branches) {
  const text = (branch) =>
    Math.max(8 * branch.name.length + (branch.part === 'pivot' ? 48 : 0), 7 * (branch.caption ?? branch.state).length);
  return Math.min(Math.max(130, 46 + Math.max(...branches.map(text))), 230);
}

/** Beside `after`: deliveries follow a message's sender, and callbacks follow everything else. */
function predecessors(branches) {
  const isCallback = (branch) => branch.part === 'afterCommit' || branch.part === 'afterRollback';
  const sender = branches.find((branch) => branch.part === 'sender');
  const ordinary = branches.filter((branch) => !isCallback(branch));
  const awaited = new Set(ordinary.flatMap((branch) => branch.after));
  const last = ordinary.map((branch) => branch.name).filter((name) => !awaited.has(name));
  return new Map(
    branches.map((branch) => {
      const implied = isCallback(branch) ? last : sender && branch !== sender ? [sender.name] : [];
      return [branch.name, branch.after.length > 0 ? branch.after : implied];
    }),
  );
}

/** One that skips a column goes round the outside, where it cannot seem to end at a branch between. */
function edge(start, end, height, gap) {
  const bend = (from, to) => `C${(from.x + to.x) / 2} ${from.y} ${(from.x + to.x) / 2} ${to.y} ${to.x} ${to.y}`;
  const tip = { x: end.x - 6, y: end.y };
  const lane = start.y + end.y < height ? 2 : height - 2;
  const [out, back] = [
    { x: start.x + gap - 6, y: lane },
    { x: end.x - gap + 2, y: lane },
  ];
  const skips = end.x - start.x > 2 * gap;
  const way = skips ? `${bend(start, out)}H${back.x}${bend(back, tip)}` : bend(start, tip);
  const between = (from, to) => ({ x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 });
  return {
    path: `M${start.x} ${start.y}${way}H${end.x - 1}m-4 -4l4 4l-4 4`,
    early: between(start, skips ? out : tip),
    late: between(skips ? back : start, tip),
  };
}
