export const byId = (id) => document.getElementById(id);

/** Give `parent` exactly `count` children from a template. Those that stay keep their focus. */
export function fill(parent, templateId, count) {
  while (parent.children.length > count) parent.lastElementChild.remove();
  while (parent.children.length < count) {
    parent.append(byId(templateId).content.firstElementChild.cloneNode(true));
  }
  return [...parent.children];
}

/** Where a pointer is in an element, from 0 to 1 each way, at any zoom. */
export function fractionOf(event, element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return [(event.clientX - left) / width, (event.clientY - top) / height];
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
