// Pages describe what they show, and render() changes only what differs from the last time. That is
// why a poll leaves focus, selection, scroll, typed text and open details alone.

const SVG = 'http://www.w3.org/2000/svg';

// Characters that are invisible, or that reorder their neighbours. Joiners are part of ordinary text.
const INVISIBLE = /(?![\n\t\u200c\u200d]|\r\n)[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;

/** @typedef {ElementDescription | string | number | null | undefined | false | Content[]} Content */

class ElementDescription {
  constructor(selector, props, children) {
    this.selector = selector;
    this.props = props;
    this.children = children;
  }
}

/** For each node that render() made, its key and its latest props. */
const drawn = new WeakMap();

/**
 * Describes an element. A string among its children is always text, never markup.
 *
 * Props are attributes, except for `on…` (handlers), `value`, `style` (an object, since the content
 * security policy forbids the attribute), `key` (its identity among its siblings) and `steady`
 * (it is not redrawn while someone points at it, or has the focus or a selection in it).
 *
 * @param {string} selector a tag and its classes, such as `span.badge.good`
 * @param {...(object | Content)} rest optional props, then children
 * @returns {ElementDescription}
 */
export function h(selector, ...rest) {
  const props = rest[0]?.constructor === Object ? rest.shift() : {};
  return new ElementDescription(selector, props, rest);
}

/**
 * Makes an element's children match a description.
 *
 * @param {Element} parent
 * @param {Content} content
 */
export function render(parent, content) {
  const wanted = byKey(content);
  const kept = new Map();
  for (const node of [...parent.childNodes]) {
    const key = drawn.get(node)?.key;
    if (wanted.has(key)) {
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
      // Moving it would drop the focus, so those before it move behind it in their turn.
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

function codePoint(character) {
  return `‹U+${character.codePointAt(0).toString(16).toUpperCase().padStart(4, '0')}›`;
}

function byKey(content) {
  const children = new Map();
  const counts = new Map();
  for (const child of [content].flat(Infinity)) {
    if (child != null && child !== false && child !== '') {
      const kind = child instanceof ElementDescription ? `${child.selector} ${child.props.key ?? ''}` : '';
      counts.set(kind, (counts.get(kind) ?? 0) + 1);
      children.set(`${counts.get(kind)} ${kind}`, child);
    }
  }
  return children;
}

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

function update(node, child) {
  if (!(child instanceof ElementDescription)) {
    const text = visible(String(child));
    if (node.data !== text) {
      node.data = text;
    }
  } else if (!(child.props.steady && node.isConnected && isInUse(node))) {
    // Children first: a select can take only a value that it has an option for.
    render(node, child.children);
    const state = drawn.get(node);
    for (const name of Object.keys({ ...state.props, ...child.props })) {
      if (state.props[name] !== child.props[name]) {
        assign(node, name, child.props[name]);
      }
    }
    state.props = child.props;
  }
}

function isInUse(node) {
  const selection = getSelection();
  return node.matches(':hover, :focus-within') || (!selection.isCollapsed && selection.containsNode(node, true));
}

function assign(node, name, value) {
  // Setting a field to what was just typed in it would disturb its undo, and a word being composed.
  if (name === 'key' || name === 'steady' || (name === 'value' && node.value === value)) {
    return;
  } else if (name === 'value' || name.startsWith('on')) {
    node[name] = value;
  } else if (name === 'style') {
    Object.entries(value ?? {}).forEach(([property, setting]) => node.style.setProperty(property, setting));
  } else if (value == null || value === false) {
    node.removeAttribute(name);
  } else {
    node.setAttribute(name, value === true ? '' : visible(String(value)));
  }
}
