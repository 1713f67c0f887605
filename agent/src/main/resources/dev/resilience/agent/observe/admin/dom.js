// Names come from the rules file and from the application's traffic. They reach the page only
// through el(), which makes text nodes and never parses markup.

export function el(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter((child) => child !== undefined && child !== false));
  return element;
}

export const byId = (id) => document.getElementById(id);

/** An element with a key is followed by fill() when it changes its place among its siblings. */
export function keyed(key, element) {
  element.dataset.key = key;
  return element;
}

/** Isolated, so that right-to-left marks in a name cannot reorder what stands beside it. */
export const name = (rule, target) =>
  el('span', '', el('strong', '', el('bdi', '', rule)), target && ' ', target && el('bdi', '', `(${target})`));

const identity = (node) => `${node.nodeName} ${node.dataset?.key ?? ''}`;

/**
 * Gives a parent these children by changing only what differs. The nodes under the pointer, the
 * focus and a selection therefore stay, and the page is live all the same.
 */
export function fill(parent, children) {
  const unused = new Map();
  for (const node of parent.childNodes) {
    if (!unused.has(identity(node))) unused.set(identity(node), []);
    unused.get(identity(node)).push(node);
  }
  const wanted = [...el('div', '', ...children).childNodes].map((next) => {
    const old = unused.get(identity(next))?.shift();
    return old ? update(old, next) : next;
  });
  [...unused.values()].flat().forEach((node) => node.remove());
  const focused = document.activeElement;
  wanted.forEach((node, at) => node !== parent.childNodes[at] && parent.insertBefore(node, parent.childNodes[at] ?? null));
  if (focused !== document.activeElement && focused?.isConnected) focused.focus({ preventScroll: true });
}

function update(old, next) {
  if (old.isEqualNode(next)) return old;
  if (old.nodeType === Node.TEXT_NODE) {
    old.data = next.data;
    return old;
  }
  for (const attribute of new Set([...old.getAttributeNames(), ...next.getAttributeNames()])) {
    const value = next.getAttribute(attribute);
    // The page's security policy allows a style to be set only through its object.
    if (attribute === 'style') old.style.cssText = next.style.cssText;
    else if (value === null) old.removeAttribute(attribute);
    else old.setAttribute(attribute, value);
  }
  fill(old, [...next.childNodes]);
  return old;
}
