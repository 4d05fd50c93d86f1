// The editor's graph. A dependency is drawn from a task's handle to the task that is to follow it: by a
// drag, by two clicks, or by Enter on each.

import { h } from '../../../ui/dom.js';
import { layOut } from '../../../ui/graph/graph-layout.js';
import { moveFocus } from '../../../ui/graph/graph.js';
import { icon } from '../../../ui/icons.js';

/** @import { Content } from '../../../ui/dom.js' */
/** @import { TaskForm } from './job-form.js' */

const SIZES = { width: 168, gap: 76 };

/** A pointer that moves less than this has clicked. */
const DRAG_PX = 5;

/**
 * @param {() => void} redraw
 * @param {object} acts each takes ids
 * @param {(id: string) => void} acts.select
 * @param {(id: string) => void} acts.remove
 * @param {(earlier: string, later: string) => void} acts.connect
 * @param {(earlier: string, later: string) => void} acts.disconnect
 * @returns {{
 *   draw: (tasks: TaskForm[], selected: string) => Content,
 *   connectingFrom: () => string | undefined,
 *   cancel: () => void,
 * }}
 */
export function taskCanvas(redraw, acts) {
  /** The dependency that is being drawn: `from`, and in a drag the pointer's `point` and the task it is `over`. */
  let link;
  /** Where the pointer went down on a handle. */
  let press;
  /** The click that ends a drag must not start another dependency. */
  let dragged = false;

  function setLink(next) {
    link = next;
    redraw();
  }

  function cancel() {
    press = undefined;
    setLink(undefined);
  }

  function finish(to) {
    const { from } = link;
    cancel();
    if (to !== undefined && to !== from) {
      acts.connect(from, to);
    }
  }

  function drag(event, from) {
    if (press && (dragged || Math.hypot(event.clientX - press.x, event.clientY - press.y) >= DRAG_PX)) {
      dragged = true;
      const frame = event.currentTarget.closest('.canvas').getBoundingClientRect();
      const node = document.elementsFromPoint(event.clientX, event.clientY).find((each) => each.matches('.node'));
      setLink({ from, over: node?.dataset.id, point: { x: event.clientX - frame.x, y: event.clientY - frame.y } });
    }
  }

  function handle(task, box, selected) {
    return h(
      'button.handle',
      {
        key: task.id,
        type: 'button',
        title: `Connect ${task.name} to a later task`,
        'aria-pressed': String(link?.from === task.id),
        tabindex: task.id === selected ? 0 : -1,
        'data-id': task.id,
        style: at({ x: box.x + box.width, y: box.y + box.height / 2 }),
        onpointerdown(event) {
          dragged = false;
          if (event.button === 0) {
            press = { x: event.clientX, y: event.clientY };
            event.currentTarget.setPointerCapture(event.pointerId);
          }
        },
        onpointermove: (event) => drag(event, task.id),
        onpointerup() {
          if (press && dragged) {
            finish(link?.over);
          }
          press = undefined;
        },
        onpointercancel: cancel,
        onclick(event) {
          const byKey = event.detail === 0;
          if (byKey || !dragged) {
            setLink(link?.from === task.id ? undefined : { from: task.id });
          }
        },
      },
      icon('plus'),
    );
  }

  function node(task, box, selected) {
    const target = task.url ?? task.resource.trim();
    return h(
      'button.node',
      {
        key: task.id,
        type: 'button',
        role: 'radio',
        'aria-checked': String(task.id === selected),
        tabindex: task.id === selected ? 0 : -1,
        title: target ? `${task.name} on ${target}` : task.name,
        'data-id': task.id,
        'data-tone': target ? 'task' : 'warn',
        'data-over': link?.over === task.id && link.from !== task.id,
        style: { ...at(box), width: `${box.width}px`, height: `${box.height}px` },
        onclick: () => (link ? finish(task.id) : acts.select(task.id)),
      },
      icon(target ? 'task' : 'warn'),
      h('span.name', task.name || '…', task.part === 'pivot' && h('span.muted', ' pivot')),
      h('span.state', target ? `${target}${task.split.trim() && ` × ${task.split}`}` : 'No resource yet'),
    );
  }

  function disconnectButton(edge, byId, selected) {
    return h(
      'button.cutter',
      {
        key: `${edge.from} ${edge.to}`,
        type: 'button',
        title: `Disconnect ${byId.get(edge.to).name} from ${byId.get(edge.from).name}`,
        style: at(edge.to === selected ? edge.early : edge.late),
        onclick: () => acts.disconnect(edge.from, edge.to),
      },
      icon('cross'),
    );
  }

  function onkeydown(event, selected) {
    const id = event.target.dataset.id ?? selected;
    const next = moveFocus(event, event.currentTarget.querySelector(`.node[data-id="${id}"]`));
    if (next && !link) {
      acts.select(next.dataset.id);
    } else if (event.key === 'Escape') {
      cancel();
    } else if (event.key === 'Delete' && !event.repeat && !link) {
      if (event.target.matches('.node')) {
        acts.remove(id);
      } else if (event.target.matches('.cutter')) {
        event.target.click();
      }
    }
  }

  function draw(tasks, selected) {
    const byId = new Map(tasks.map((task) => [task.id, task]));
    const { boxes, edges, width, height } = layOut(
      tasks.map(({ id, after, part }) => ({ name: id, after, part })),
      SIZES,
    );
    const isNear = ({ from, to }) => from === selected || to === selected;
    // The others lead from the start, or to a callback.
    const named = edges.filter(({ from, to }) => byId.get(to).after.includes(from));
    const origin = link?.point && boxes.get(link.from);
    return h(
      'div.graph',
      { onclick: (event) => event.target.closest('button') || cancel() },
      h(
        'div.canvas',
        {
          role: 'radiogroup',
          'aria-label': 'Tasks',
          'aria-describedby': 'graph-help',
          'data-connecting': Boolean(link),
          style: { width: `${width}px`, height: `${height}px` },
          onkeydown: (event) => onkeydown(event, selected),
        },
        h(
          'svg.edges',
          { width, height, 'aria-hidden': 'true' },
          edges.map((edge) => h('path', { d: edge.path, 'data-near': isNear(edge) })),
          named.map((edge) => h('path.reach', { d: edge.path, onclick: () => acts.select(edge.to) })),
          h('circle', { cx: 5, cy: height / 2, r: 4 }),
          origin &&
            h('path.drawn', {
              d: `M${origin.x + origin.width} ${origin.y + origin.height / 2}L${link.point.x} ${link.point.y}`,
            }),
        ),
        tasks.map((task) => [node(task, boxes.get(task.id), selected), handle(task, boxes.get(task.id), selected)]),
        !link && named.filter(isNear).map((edge) => disconnectButton(edge, byId, selected)),
      ),
    );
  }

  return { draw, cancel, connectingFrom: () => link?.from };
}

function at({ x, y }) {
  return { left: `${x}px`, top: `${y}px` };
}
