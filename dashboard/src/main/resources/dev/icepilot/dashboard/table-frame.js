// What a table's four views share: its name, the tabs, its state and its tasks.
import { actions } from './actions.js';
import { get } from './api.js';
import { h, redraw } from './dom.js';
import { breakable } from './parts.js';
import { lastFleet, link } from './route.js';
import { skippingView } from './skipping.js';
import { tableView } from './table.js';
import { stateBanner } from './table-state.js';
import { timelineView } from './timeline.js';
import { whatIfView } from './what-if.js';

/** @type {Map<string, {title: string, open: (table: string, tasks: Actions) => TableView, takesLayout?: boolean}>} */
export const TABLE_VIEWS = new Map([
  ['table', { title: 'Advice', open: tableView }],
  ['timeline', { title: 'Timeline', open: timelineView }],
  ['skipping', { title: 'Why it skips', open: skippingView, takesLayout: true }],
  ['what-if', { title: 'What if', open: whatIfView, takesLayout: true }],
]);
const LAYOUT = [
  'layout_id',
  'partitions',
  'leading_keys',
  'order',
  'columns',
  'file_bytes',
  'row_group_bytes',
  'blooms',
];

/** The layout that the reader last built or picked for each table. @type {Map<string, Fields>} */
const picked = new Map();

/** @param {string} name @param {string} table @param {URLSearchParams} params */
export function tableHeading(name, table, params) {
  if (TABLE_VIEWS.get(name)?.takesLayout) {
    picked.set(table, Object.fromEntries(LAYOUT.map((key) => [key, params.getAll(key)])));
  }
  return [
    h(
      'div',
      '',
      h('a', { href: lastFleet(), class: 'small' }, '← All tables'),
      h('h1', '', breakable(table)),
    ),
    h(
      'nav',
      { class: 'tabs', 'aria-label': 'Views' },
      [...TABLE_VIEWS].map(([id, view]) =>
        h(
          'a',
          {
            href: link(id, { table, ...(view.takesLayout && picked.get(table)) }),
            'aria-current': id === name && 'page',
          },
          view.title,
        ),
      ),
    ),
  ];
}

/** @param {string} name @param {string} table @param {Status} status @param {() => void} changed @returns {View | undefined} */
export function tableFrame(name, table, status, changed) {
  const tasks = actions(table, status, changed);
  const view = TABLE_VIEWS.get(name)?.open(table, tasks);
  const banner = h('div', 'stack');
  return (
    view && {
      element: h('div', 'stack', banner, tasks.element, view.element),
      async show(params, signal) {
        const [overview] = await Promise.all([get('state', { table }, signal), tasks.follow()]);
        // This comes last, since a chart that is not in the page by the next frame is discarded.
        await view.show(params, signal, overview);
        signal.throwIfAborted();
        redraw(banner, overview.state, () =>
          stateBanner(overview.state, tasks.undo(), name === 'table'),
        );
      },
    }
  );
}
