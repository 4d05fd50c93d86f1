// The branches of a transaction and their order. A graph too large to draw becomes a grid with filters.

import { h } from './dom.js';
import { number } from './format.js';
import { layOut } from './graph-layout.js';
import { icon } from './icons.js';
import { empty } from './widgets.js';

const MOST_DRAWN = 24;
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
    const { boxes, width, height, edges } = layOut(branches);
    const place = ({ name }) => {
      const box = boxes.get(name);
      return { left: `${box.x}px`, top: `${box.y}px`, width: `${box.width}px`, height: `${box.height}px` };
    };
    const lines = h(
      'svg.edges',
      { width, height, 'aria-hidden': 'true' },
      edges.map(({ from, to, path }) => h('path', { d: path, 'data-near': from === selected || to === selected })),
      h('circle', { cx: 5, cy: height / 2, r: 4 }),
    );
    return h(
      'div.graph',
      group('div.canvas', branches, selected, { style: { width: `${width}px`, height: `${height}px` } }, place, lines),
    );
  }

  function grid(branches, selected) {
    const states = Map.groupBy(branches, (branch) => branch.state);
    const state = states.has(filter.state) ? filter.state : '';
    const text = filter.text.trim().toLowerCase();
    const found = (state ? states.get(state) : branches).filter((branch) =>
      `${branch.name} ${branch.resource}`.toLowerCase().includes(text),
    );
    return h(
      'div.graph.many',
      h(
        'div.row.wraps',
        h('input', {
          id: 'branch',
          type: 'search',
          placeholder: 'Find a branch',
          'aria-label': 'Find a branch',
          oninput: (event) => narrow({ text: event.target.value }),
        }),
        [...states].map(([name, members]) =>
          h(
            'button.tally',
            {
              key: name,
              type: 'button',
              'data-tone': members[0].tone,
              'aria-pressed': String(name === state),
              onclick: () => narrow({ state: name === state ? '' : name }),
            },
            icon(members[0].tone),
            `${name}: ${number(members.length)}`,
          ),
        ),
      ),
      found.length > 0 ? group('div.grid', found, selected, {}) : empty('No branch matches'),
    );
  }

  let revealed;
  return (branches, selected) => {
    if (selected !== revealed) {
      revealed = selected;
      queueMicrotask(reveal); // Once it is drawn.
    }
    return (branches.length <= MOST_DRAWN ? drawing : grid)(branches, selected);
  };
}

/** Scrolls the graph to its selected branch, and unlike scrollIntoView() leaves the page where it is. */
function reveal() {
  const node = document.querySelector('.node[aria-checked="true"]');
  const frame = node?.closest('.grid, .graph');
  if (frame) {
    const [inner, outer] = [node, frame].map((each) => each.getBoundingClientRect());
    const offset = (low, high) =>
      inner[low] < outer[low] || inner[high] > outer[high]
        ? (inner[low] + inner[high] - outer[low] - outer[high]) / 2
        : 0;
    frame.scrollBy(offset('left', 'right'), offset('top', 'bottom'));
  }
}
