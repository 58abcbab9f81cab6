// Changes an element in place to match a newer copy. What stays keeps its focus and its scroll.

export function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    // What is unfolded is the reader's choice.
    if (name === "open") continue;
    if (fresh.hasAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
    else old.removeAttribute(name);
  }
  const wanted = new Set([...fresh.children].map((child) => child.id));
  for (const child of [...old.children]) if (child.id && !wanted.has(child.id)) child.remove();

  let next = old.firstChild;
  const dropUntil = (end) => {
    while (next !== end) {
      const dropped = next;
      next = next.nextSibling;
      dropped.remove();
    }
  };
  for (const child of [...fresh.childNodes]) {
    const same = counterpart(child, next);
    if (same) {
      // Moving a node would take its focus, so those before it go instead.
      dropUntil(same);
      next = same.nextSibling;
      morph(same, child);
    } else old.insertBefore(child, next);
  }
  dropUntil(null);
}

/** A node with an id is found by it. Any other matches only the node in its own place. */
function counterpart(child, node) {
  if (!child.id) return node?.nodeName === child.nodeName && !node.id ? node : null;
  while (node && node.id !== child.id) node = node.nextSibling;
  return node;
}
