// Builds elements. Strings always become text nodes, so that nothing a user wrote is parsed as HTML.

/** @param {Child} child @returns {(Node | string)[]} */
const nodes = (child) => (Array.isArray(child) ? child.flatMap(nodes) : child ? [child] : []);

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {string | Record<string, string | number | boolean | null | undefined | EventListener>} attributes or only the classes; a function listens for the event of its name
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  const named = typeof attributes === 'string' ? { class: attributes || null } : attributes;
  for (const [name, value] of Object.entries(named)) {
    if (typeof value === 'function') {
      element.addEventListener(name, value);
    } else if (value !== null && value !== undefined && value !== false) {
      element.setAttribute(name, value === true ? '' : String(value));
    }
  }
  element.append(...nodes(children));
  return element;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {HTMLElement} region */
const focusable = (region) =>
  /** @type {HTMLElement[]} */ ([
    ...region.querySelectorAll('a, button, input, select, summary, [tabindex]'),
  ]);

/** @param {Element} element */
const identity = (element) =>
  element.getAttribute('data-key') ??
  `${element.tagName} ${element.getAttribute('aria-label') ?? element.textContent}`;

/** @type {WeakMap<HTMLElement, string>} */
const drawnFrom = new WeakMap();

/**
 * Draws a region again if its data has changed. The focus, sideways scrolling and what was unfolded stay.
 * @param {HTMLElement} region
 * @param {unknown} data
 * @param {() => Child} draw
 */
export function redraw(region, data, draw) {
  const key = JSON.stringify(data);
  if (drawnFrom.get(region) === key) {
    return;
  }
  const focused = focusable(region).find((element) => element === document.activeElement);
  const twins = () =>
    focusable(region).filter((other) => focused && identity(other) === identity(focused));
  const place = focused ? twins().indexOf(focused) : -1;
  const scrolled = [...region.querySelectorAll('.scroll')].map((box) => box.scrollLeft);
  const unfolded = [...region.querySelectorAll('details[open] > summary')].map(identity);
  region.replaceChildren(...nodes(draw()));
  for (const summary of region.querySelectorAll('summary')) {
    if (unfolded.includes(identity(summary))) {
      summary.parentElement?.setAttribute('open', '');
    }
  }
  drawnFrom.set(region, key);
  region.querySelectorAll('.scroll').forEach((box, i) => {
    box.scrollLeft = scrolled[i] ?? 0;
  });
  twins()[place]?.focus({ preventScroll: true });
}
