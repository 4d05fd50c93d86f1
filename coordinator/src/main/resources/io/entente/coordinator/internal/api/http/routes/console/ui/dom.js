// Pages describe what they show, and render() changes only what differs from the last time. That is
// why a poll leaves focus, selection, scroll, typed text and open details alone.
//
// A virtual DOM library would replace little of this file. Most of it is what the console would still have to add:
// spelling out invisible characters, `steady`, keys that may repeat, and never moving the node with the focus.

import { present } from './present.js';

/** @import { Content, PropValue, Props } from './content.js' */

const SVG = 'http://www.w3.org/2000/svg';

// Characters that are invisible, or that reorder their neighbours. Joiners are part of ordinary text.
const INVISIBLE = /(?![\n\t\u200c\u200d]|\r\n)[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;

/** @typedef {ElementDescription | string | number} Child */

export class ElementDescription {
  /**
   * @param {string} selector
   * @param {Props} props
   * @param {Content[]} children
   */
  constructor(selector, props, children) {
    this.selector = selector;
    this.props = props;
    this.children = children;
  }
}

/**
 * For each node that render() made, its key and its latest props.
 *
 * @type {WeakMap<Node, {key: string, props: Props}>}
 */
const drawn = new WeakMap();

/**
 * Describes an element. A string among its children is always text, never markup.
 *
 * @param {string} selector a tag and its classes, such as `span.badge.good`
 * @param {Props | Content} [first] its props, or else its first child
 * @param {...Content} rest its further children
 * @returns {ElementDescription}
 */
export function h(selector, first, ...rest) {
  return isProps(first)
    ? new ElementDescription(selector, first, rest)
    : new ElementDescription(selector, {}, [first, ...rest]);
}

/**
 * @param {Props | Content} value
 * @returns {value is Props}
 */
function isProps(value) {
  return value?.constructor === Object;
}

/**
 * @param {HTMLFormElement} form
 * @param {string} id that of a field that the form has
 * @returns {HTMLInputElement}
 */
export function formField(form, id) {
  return /** @type {HTMLInputElement} */ (form.elements.namedItem(id));
}

/**
 * Gives an element the focus once the redraw that is due has been made, if the element is there then.
 *
 * @param {string} selector
 */
export function focusAfterRedraw(selector) {
  queueMicrotask(() => /** @type {HTMLElement | null} */ (document.querySelector(selector))?.focus());
}

/**
 * Makes an element's children match a description.
 *
 * @param {Element} parent
 * @param {Content} content
 */
export function render(parent, content) {
  const wanted = byKey(content);
  /** @type {Map<string, ChildNode>} */
  const kept = new Map();
  for (const node of [...parent.childNodes]) {
    const key = drawn.get(node)?.key;
    if (key && wanted.has(key)) {
      kept.set(key, node);
    } else {
      node.remove();
    }
  }
  let next = parent.firstChild;
  for (const [key, child] of wanted) {
    const node = kept.get(key) ?? create(parent, key, child);
    update(node, child);
    if (node === next) {
      next = node.nextSibling;
    } else if (node.contains(document.activeElement)) {
      // Moving this node would drop the focus. It stays, and the nodes before it are moved behind it later.
      next = node.nextSibling;
    } else {
      parent.insertBefore(node, next);
    }
  }
}

/**
 * Replaces each character that could hide or disguise text.
 *
 * @param {string} text
 * @param {(character: string) => string} [spell]
 * @returns {string}
 */
export function visible(text, spell = codePoint) {
  return text.replace(INVISIBLE, spell);
}

/** @param {string} character */
function codePoint(character) {
  return `‹U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}›`;
}

/**
 * Flattens content. A child's key is its selector, its `key` prop, and its place among the children that share both.
 *
 * @param {Content} content
 * @returns {Map<string, Child>}
 */
function byKey(content) {
  /** @type {Map<string, Child>} */
  const children = new Map();
  /** @type {Map<string, number>} */
  const counts = new Map();
  const flat = /** @type {unknown[]} */ ([content]).flat(Infinity);
  for (const child of /** @type {Exclude<Content, Content[]>[]} */ (flat)) {
    if (child != null && child !== false && child !== '') {
      const kind = child instanceof ElementDescription ? `${child.selector} ${child.props.key ?? ''}` : '';
      counts.set(kind, (counts.get(kind) ?? 0) + 1);
      children.set(`${counts.get(kind)} ${kind}`, child);
    }
  }
  return children;
}

/**
 * @param {Element} parent
 * @param {string} key
 * @param {Child} child
 * @returns {ChildNode}
 */
function create(parent, key, child) {
  let node;
  if (child instanceof ElementDescription) {
    const [tag, ...classes] = child.selector.split('.');
    node = document.createElementNS(tag === 'svg' ? SVG : parent.namespaceURI, tag);
    node.classList.add(...classes);
  } else {
    node = document.createTextNode('');
  }
  drawn.set(node, { key, props: {} });
  return node;
}

/**
 * @param {ChildNode} node
 * @param {Child} child
 */
function update(node, child) {
  if (!(child instanceof ElementDescription)) {
    const text = visible(String(child));
    if (node.nodeValue !== text) {
      node.nodeValue = text;
    }
  } else if (node instanceof Element && !(child.props.steady && node.isConnected && isInUse(node))) {
    // Children first: a select can take only a value that it has an option for.
    render(node, child.children);
    const state = present(drawn.get(node));
    for (const name of Object.keys({ ...state.props, ...child.props })) {
      if (state.props[name] !== child.props[name]) {
        assign(node, name, child.props[name]);
      }
    }
    state.props = child.props;
  }
}

/** @param {Element} node */
function isInUse(node) {
  const selection = present(getSelection());
  return node.matches(':hover, :focus-within') || (!selection.isCollapsed && selection.containsNode(node, true));
}

/**
 * @param {Element} node
 * @param {string} name
 * @param {PropValue} value
 */
function assign(node, name, value) {
  // Setting a field to what was just typed in it would disturb its undo, and a word being composed.
  if (name === 'key' || name === 'steady' || (name === 'value' && Reflect.get(node, name) === value)) {
    return;
  } else if (name === 'value' || name.startsWith('on')) {
    Reflect.set(node, name, value);
  } else if (name === 'style') {
    const { style } = /** @type {HTMLElement} */ (node);
    Object.entries(value ?? {}).forEach(([property, setting]) => style.setProperty(property, setting));
  } else if (value == null || value === false) {
    node.removeAttribute(name);
  } else {
    node.setAttribute(name, value === true ? '' : visible(String(value)));
  }
}
