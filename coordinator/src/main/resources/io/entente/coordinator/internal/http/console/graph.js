// The branches of a transaction and their order. A graph too large to draw becomes a grid with filters.

import { h } from './dom.js';
import { number } from './format.js';
import { icon } from './icons.js';
import { empty } from './widgets.js';

const MOST_DRAWN = 24;
const NODE = { width: 184, height: 52 };
const GAP = { x: 40, y: 12 };
/** Room on the left for the dot that the graph starts from. */
const LEAD = 44;
const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, Home: -Infinity, End: Infinity };

/**
 * @param {() => void} redraw
 * @param {(name: string) => void} select
 * @returns {(branches: import('./branches.js').Branch[], selected: string) => import('./dom.js').Content}
 */
export function branchGraph(redraw, select) {
  const filter = { text: '', state: '' };
  const narrow = (change) => {
    Object.assign(filter, change);
    redraw();
  };

  /** The group is one stop for Tab, and the arrow keys move within it. */
  function group(selector, branches, selected, props, place, ...background) {
    const stop = branches.some((branch) => branch.name === selected) ? selected : branches[0].name;
    const onkeydown = (event) => {
      if (event.key in STEPS && !event.altKey) {
        event.preventDefault();
        const nodes = [...event.currentTarget.querySelectorAll('.node')];
        const index = Math.min(Math.max(nodes.indexOf(event.target) + STEPS[event.key], 0), nodes.length - 1);
        nodes[index].focus();
        nodes[index].click();
      }
    };
    return h(
      selector,
      { role: 'radiogroup', 'aria-label': 'Branches', onkeydown, ...props },
      background,
      branches.map((branch) =>
        h(
          'button.node',
          {
            key: branch.name,
            type: 'button',
            role: 'radio',
            'aria-checked': String(branch.name === selected),
            tabindex: branch.name === stop ? 0 : -1,
            title: `${branch.name} on ${branch.resource}`,
            'data-tone': branch.tone,
            style: place?.(branch),
            onclick: () => select(branch.name),
          },
          icon(branch.tone),
          h('span.name', branch.name, branch.part === 'pivot' && h('span.muted', ' pivot')),
          h('span.state', branch.state),
        ),
      ),
    );
  }

  function drawing(branches, selected) {
    const { spots, width, height, edges } = layOut(branches);
    const place = ({ name }) => ({
      left: `${spots.get(name).x}px`,
      top: `${spots.get(name).y}px`,
      width: `${NODE.width}px`,
      height: `${NODE.height}px`,
    });
    const lines = h(
      'svg.edges',
      { width, height, 'aria-hidden': 'true' },
      edges.map(({ from, to, path }) => h('path', { d: path, 'data-near': from === selected || to === selected })),
      h('circle', { cx: 5, cy: height / 2, r: 4 }),
    );
    return h('div.graph', group('div.canvas', branches, selected, { style: { width: `${width}px`, height: `${height}px` } }, place, lines));
  }

  function grid(branches, selected) {
    const states = Map.groupBy(branches, (branch) => branch.state);
    const state = states.has(filter.state) ? filter.state : '';
    const text = filter.text.trim().toLowerCase();
    const found = (state ? states.get(state) : branches).filter((branch) => `${branch.name} ${branch.resource}`.toLowerCase().includes(text));
    return h(
      'div.graph.many',
      h(
        'div.row.wraps',
        h('input', { id: 'branch', type: 'search', placeholder: 'Find a branch', 'aria-label': 'Find a branch', oninput: (event) => narrow({ text: event.target.value }) }),
        [...states].map(([name, members]) =>
          h(
            'button.tally',
            { key: name, type: 'button', 'data-tone': members[0].tone, 'aria-pressed': String(name === state), onclick: () => narrow({ state: name === state ? '' : name }) },
            icon(members[0].tone),
            `${name}: ${number(members.length)}`,
          ),
        ),
      ),
      found.length > 0 ? group('div.grid', found, selected, {}) : empty('No branch matches'),
    );
  }

  return (branches, selected) => (branches.length <= MOST_DRAWN ? drawing : grid)(branches, selected);
}

/** Puts each branch one column to the right of the last that it waits for. */
function layOut(branches) {
  const before = predecessors(branches);
  const depths = new Map();
  const depth = (name) => {
    if (!depths.has(name)) {
      depths.set(name, Math.max(-1, ...before.get(name).map(depth)) + 1);
    }
    return depths.get(name);
  };
  const columns = Map.groupBy(before.keys(), depth);
  const extent = (rows) => rows * (NODE.height + GAP.y) - GAP.y;
  const rows = Math.max(...[...columns.values()].map((names) => names.length));
  const skips = [...before].some(([name, earlier]) => earlier.some((each) => depth(name) - depth(each) > 1));
  const height = extent(rows) + (skips ? 2 * GAP.y : 0);
  const spots = new Map();
  for (const [column, names] of columns) {
    names.forEach((name, row) =>
      spots.set(name, { x: LEAD + column * (NODE.width + GAP.x), y: (height - extent(names.length)) / 2 + row * (NODE.height + GAP.y) }),
    );
  }
  const middle = NODE.height / 2;
  const edges = [...before].flatMap(([to, earlier]) =>
    (earlier.length > 0 ? earlier : [null]).map((from) => {
      const start = from === null ? { x: 9, y: height / 2 } : { x: spots.get(from).x + NODE.width, y: spots.get(from).y + middle };
      return { from, to, path: edge(start, { x: spots.get(to).x, y: spots.get(to).y + middle }, height) };
    }),
  );
  return { spots, edges, height, width: LEAD + columns.size * (NODE.width + GAP.x) - GAP.x };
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
function edge(start, end, height) {
  const bend = (from, to) => `C${(from.x + to.x) / 2} ${from.y} ${(from.x + to.x) / 2} ${to.y} ${to.x} ${to.y}`;
  const tip = { x: end.x - 6, y: end.y };
  const lane = start.y + end.y < height ? 2 : height - 2;
  const [out, back] = [{ x: start.x + GAP.x - 6, y: lane }, { x: end.x - GAP.x + 2, y: lane }];
  const way = end.x - start.x > NODE.width ? `${bend(start, out)}H${back.x}${bend(back, tip)}` : bend(start, tip);
  return `M${start.x} ${start.y}${way}H${end.x - 1}m-4 -4l4 4l-4 4`;
}
