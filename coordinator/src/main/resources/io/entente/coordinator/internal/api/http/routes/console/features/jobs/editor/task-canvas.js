// The editor's graph. A dependency is drawn from a task's handle to the task that is to follow it: by a
// drag, by two clicks, or by Enter on each.

import { h } from '../../../ui/dom.js';
import { layOut } from '../../../ui/graph/graph-layout.js';
import { moveFocus } from '../../../ui/graph/graph.js';
import { icon } from '../../../ui/icons.js';
import { present } from '../../../ui/present.js';

/** @import { Content, KeyEvent, PressEvent } from '../../../ui/content.js' */
/** @import { Box, Edge, Point } from '../../../ui/graph/graph-layout.js' */
/** @import { TaskForm } from './job-form.js' */

/**
 * A dependency that is being drawn.
 *
 * @typedef {object} DrawnLink
 * @property {string} from
 * @property {Point} [point] in a drag, where the pointer is
 * @property {string} [over] in a drag, the task under the pointer
 */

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
  /** @type {DrawnLink | undefined} */
  let link;
  /** @type {Point | undefined} Where the pointer went down on a handle. */
  let press;
  /** The click that ends a drag must not start another dependency. */
  let dragged = false;

  /** @param {DrawnLink | undefined} next */
  function setLink(next) {
    link = next;
    redraw();
  }

  function cancel() {
    press = undefined;
    setLink(undefined);
  }

  /** @param {string | undefined} to */
  function finish(to) {
    const { from } = present(link);
    cancel();
    if (to !== undefined && to !== from) {
      acts.connect(from, to);
    }
  }

  /**
   * @param {PressEvent} event
   * @param {string} from
   */
  function drag(event, from) {
    if (press && (dragged || Math.hypot(event.clientX - press.x, event.clientY - press.y) >= DRAG_PX)) {
      dragged = true;
      const frame = present(event.currentTarget.closest('.canvas')).getBoundingClientRect();
      const node = document.elementsFromPoint(event.clientX, event.clientY).find((each) => each.matches('.node'));
      setLink({
        from,
        over: node?.getAttribute('data-id') ?? undefined,
        point: { x: event.clientX - frame.x, y: event.clientY - frame.y },
      });
    }
  }

  /**
   * @param {TaskForm} task
   * @param {Box} box
   * @param {string} selected
   */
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

  /**
   * @param {TaskForm} task
   * @param {Box} box
   * @param {string} selected
   */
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

  /**
   * @param {Edge} edge
   * @param {Map<string, TaskForm>} byId
   * @param {string} selected
   */
  function disconnectButton(edge, byId, selected) {
    const from = present(edge.from);
    return h(
      'button.cutter',
      {
        key: `${from} ${edge.to}`,
        type: 'button',
        title: `Disconnect ${byId.get(edge.to)?.name} from ${byId.get(from)?.name}`,
        style: at(edge.to === selected ? edge.early : edge.late),
        onclick: () => acts.disconnect(from, edge.to),
      },
      icon('cross'),
    );
  }

  /**
   * @param {KeyEvent} event
   * @param {string} selected
   */
  function onkeydown(event, selected) {
    const id = event.target.dataset.id ?? selected;
    const next = moveFocus(event, event.currentTarget.querySelector(`.node[data-id="${id}"]`));
    if (next && !link) {
      acts.select(present(next.dataset.id));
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

  /**
   * @param {TaskForm[]} tasks
   * @param {string} selected
   */
  function draw(tasks, selected) {
    const byId = new Map(tasks.map((task) => [task.id, task]));
    const { boxes, edges, width, height } = layOut(
      tasks.map(({ id, after, part }) => ({ name: id, after, part })),
      SIZES,
    );
    /** @param {Edge} edge */
    const isNear = ({ from, to }) => from === selected || to === selected;
    // Only an edge that a task's `after` names can be removed. The others lead from the start, or to a callback.
    const named = edges.filter(({ from, to }) => from !== null && byId.get(to)?.after.includes(from));
    const pointer = link?.point;
    const origin = link && boxes.get(link.from);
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
            pointer &&
            h('path.drawn', {
              d: `M${origin.x + origin.width} ${origin.y + origin.height / 2}L${pointer.x} ${pointer.y}`,
            }),
        ),
        tasks.map((task) => {
          const box = present(boxes.get(task.id));
          return [node(task, box, selected), handle(task, box, selected)];
        }),
        !link && named.filter(isNear).map((edge) => disconnectButton(edge, byId, selected)),
      ),
    );
  }

  return { draw, cancel, connectingFrom: () => link?.from };
}

/** @param {Point} point */
function at({ x, y }) {
  return { left: `${x}px`, top: `${y}px` };
}
