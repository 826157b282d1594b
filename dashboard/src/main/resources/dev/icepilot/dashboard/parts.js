// The pieces that every view is made of.
import { h } from './dom.js';
import { ago, moment, percent } from './format.js';

/** @param {string} title @param {Child} note @param {Child[]} content */
export const card = (title, note, ...content) =>
  h(
    'section',
    'card',
    h('div', '', h('h3', '', title), note && h('p', 'muted small', note)),
    content,
  );

/** @param {string} text @param {Tone} tone */
export const badge = (text, tone) => h('span', `badge ${tone}`, text);

/** @param {Tone} tone @param {Child[]} content */
export const notice = (tone, ...content) => h('div', `notice ${tone}`, content);

/** @param {string | undefined} text */
export const code = (text) => h('code', '', text);

/** @param {string} text */
export const muted = (text) => h('p', 'muted', text);

/** @param {Tone} tone @param {string} text */
export const keyed = (tone, text) => h('span', '', h('span', `swatch ${tone}`), text);

/** @param {string} time */
export const since = (time) =>
  h('time', { datetime: time, title: moment(time), class: 'since' }, ago(time));

/** @param {string} label @param {() => void} click @param {string} [look] */
export const button = (label, click, look) =>
  h('button', { type: 'button', class: look, click }, label);

/** @param {string} label @param {HTMLElement} control @param {string} [look] */
export const field = (label, control, look = '') =>
  h('label', `field ${look}`, h('span', '', label), control);

/**
 * @param {string} name
 * @param {string[][]} options each a value and, if that differs, its label
 * @param {string} chosen
 * @param {(value: string) => void} change
 */
export function select(name, options, chosen, change) {
  const element = h(
    'select',
    { name, 'data-key': name },
    options.map(([value, label]) =>
      h('option', { value, selected: value === chosen }, label ?? value),
    ),
  );
  element.addEventListener('change', () => change(element.value));
  return element;
}

/** @param {[label: string, value: Child, note?: Child][]} items */
export const figures = (items) =>
  h(
    'dl',
    'figures',
    items.map(([label, value, note]) =>
      h(
        'div',
        'figure',
        h('dt', '', label),
        h('dd', 'value', value),
        note && h('dd', 'muted small', note),
      ),
    ),
  );

/** @param {([string, Child] | false | undefined)[]} items */
export const facts = (items) =>
  h(
    'dl',
    'facts',
    items.map((item) => item && [h('dt', '', item[0]), h('dd', '', item[1])]),
  );

/** @param {number} share @param {Tone} [tone] @param {string} [text] in place of the percentage */
export function meter(share, tone = 'accent', text) {
  const fill = h('span', 'fill');
  fill.style.width = share > 0 ? `max(2px, ${100 * Math.min(1, share)}%)` : '0';
  return h(
    'span',
    `meter ${tone} ${text ? 'long' : ''}`,
    h('span', 'track', fill),
    h('span', 'amount', text ?? percent(share)),
  );
}

/**
 * @template T
 * @param {string} label
 * @param {T[]} rows
 * @param {(Column<NoInfer<T>> | false | undefined)[]} wanted
 */
export function grid(label, rows, wanted) {
  const columns = wanted.flatMap((column) => column || []);
  const head = columns.map((column) =>
    h('th', { scope: 'col', class: column.kind, 'aria-sort': column.sorted }, column.title),
  );
  const body = rows.map((row) =>
    h(
      'tr',
      '',
      columns.map((column) =>
        h(
          'td',
          {
            class: column.kind,
            'data-label':
              column !== columns[0] &&
              (column.label ?? (typeof column.title === 'string' && column.title)),
          },
          column.cell(row),
        ),
      ),
    ),
  );
  // It takes the focus, so that the arrow keys can scroll it.
  return h(
    'div',
    { class: 'scroll', role: 'region', tabindex: 0, 'aria-label': label },
    h('table', '', h('thead', '', h('tr', '', head)), h('tbody', '', body)),
  );
}

/** Detail that is folded away until it is asked for. @param {string} title @param {Child[]} content */
export const folded = (title, ...content) =>
  h('details', '', h('summary', '', title), h('div', 'stack', content));

/** A table's name, which may break after each dot and underscore. @param {string} name */
export const breakable = (name) => name.split(/(?<=[._])/).flatMap((part) => [part, h('wbr')]);

/**
 * A figure of which less is better, and what it would become.
 * @param {number | undefined} now
 * @param {number | undefined} then
 * @param {(value: number | undefined) => string} format
 * @returns {Child}
 */
export const change = (now, then, format) => [
  format(now),
  now !== undefined &&
    then !== undefined && [
      ' → ',
      h('span', `toned ${then < now ? 'good' : then > now ? 'bad' : 'plain'}`, format(then)),
    ],
];
