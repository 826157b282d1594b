// All tables, ranked by the money that a better layout, or maintenance, would save.
import { get } from './api.js';
import { h, redraw } from './dom.js';
import { recent, summary, tableLink } from './fleet-summary.js';
import { bytes, count, money, NONE, percent, taskTime, whole } from './format.js';
import { badge, button, change, code, field, grid, select, since } from './parts.js';
import { adjust, changed, query } from './route.js';
import { empty } from './states.js';
import { statusBadge } from './table-state.js';

const PAGE = 50;
const TYPING_MILLIS = 150;
const USUAL_SORT = 'money_per_month';
const FILTERS = [
  ['', 'All tables'],
  ['rewrite', 'Rewrite advised'],
  ['pending', 'Pending'],
  ['failed', 'Failed'],
  ['drifted', 'Drifted'],
  ['findings', 'With findings'],
  ['unqueried', 'No queries yet'],
  ['keep', 'Keep'],
];

/** @param {FleetLine} line */
function couldSave({
  money_per_month: monthly,
  money_per_scan: perScan,
  scans_per_day: pace,
  currency,
}) {
  const [amount, unit] =
    pace === undefined && perScan ? [1e6 * perScan, 'for a million scans'] : [monthly, 'a month'];
  return amount ? [h('strong', '', money(amount, currency)), h('div', 'muted small', unit)] : NONE;
}

/** @param {FleetLine} line */
const state = ({ status, drift, findings, reason, hold_reason: hold }) => [
  h(
    'div',
    'badges',
    statusBadge(status),
    drift && badge(`${drift} drift`, 'warn'),
    findings?.split(' ').map((finding) => badge(finding, 'plain')),
  ),
  h('div', 'muted small', status === 'failed' ? reason : hold),
];

/** @type {[key: string, title: string, cell: (line: FleetLine) => Child, kind: Column<FleetLine>['kind']][]} */
const COLUMNS = [
  ['table', 'Table', tableLink, 'table'],
  ['status', 'State', state, 'wide'],
  [USUAL_SORT, 'Could save', couldSave, 'number'],
  [
    'current_seconds',
    'A query takes',
    (line) => change(line.current_seconds, line.predicted_seconds, taskTime),
    'number',
  ],
  [
    'current_rows_share',
    'Rows read',
    (line) => change(line.current_rows_share, line.predicted_rows_share, percent),
    'number',
  ],
  ['scans', 'Scans', (line) => whole(line.scans), 'number'],
  ['bytes', 'Size', (line) => bytes(line.bytes), 'number'],
  ['reviewed', 'Reviewed', (line) => (line.reviewed ? since(line.reviewed) : NONE), 'number'],
];

/** @param {FleetLine[]} lines @param {URLSearchParams} params */
function ranking(lines, params) {
  const sort = params.get('sort');
  const ascending = (params.get('order') ?? (sort === 'table' ? 'asc' : 'desc')) === 'asc';
  return grid(
    'Tables',
    lines,
    COLUMNS.map(([key, title, cell, kind]) => ({
      title: h(
        'a',
        {
          href: changed({
            sort: key,
            order: key === sort ? (ascending ? 'desc' : 'asc') : null,
            offset: null,
          }),
        },
        title,
      ),
      label: title,
      sorted: key === sort ? (ascending ? 'ascending' : 'descending') : null,
      cell,
      kind,
    })),
  );
}

/** @param {Fleet} fleet @param {URLSearchParams} params */
function listing({ tables, matching }, params) {
  if (!tables.length) {
    return h(
      'div',
      'state',
      h('p', '', 'No table matches.'),
      button('Show all tables', () => adjust({ q: null, status: null, offset: null })),
    );
  }
  const offset = Number(params.get('offset'));
  const all = new URLSearchParams([...params].filter(([name]) => name !== 'offset'));
  return [
    ranking(tables, params),
    h(
      'div',
      'row spread',
      h(
        'span',
        { class: 'muted', role: 'status' },
        `${whole(offset + 1)}–${whole(offset + tables.length)} of ${count(matching, 'table')}`,
      ),
      h(
        'div',
        'row',
        offset > 0 &&
          h(
            'a',
            { class: 'button', href: changed({ offset: Math.max(0, offset - PAGE) }) },
            'Previous',
          ),
        offset + tables.length < matching &&
          h('a', { class: 'button', href: changed({ offset: offset + PAGE }) }, 'Next'),
        h('a', { class: 'button', href: `api/fleet.csv${query(all)}` }, 'Download CSV'),
      ),
    ),
  ];
}

/** @param {Status} status @returns {View} */
export function fleetView(status) {
  const element = h('div', 'stack');
  const [top, list, bottom] = [h('div', 'stack'), h('div', 'stack'), h('div')];
  const search = h('input', {
    type: 'search',
    name: 'q',
    placeholder: 'Part of a name',
    autocomplete: 'off',
  });
  const filter = select('status', FILTERS, '', (value) => adjust({ status: value, offset: null }));
  const order = select(
    'sort',
    COLUMNS.map(([key, title]) => [key, title]),
    USUAL_SORT,
    (sort) => adjust({ sort, order: null, offset: null }),
  );
  const tables = h(
    'section',
    'card',
    h(
      'div',
      { class: 'row', role: 'search' },
      field('Search', search, 'grow'),
      field('Show', filter),
      field('Sort by', order, 'narrow'),
    ),
    list,
  );
  let typing = 0;
  search.addEventListener('input', () => {
    clearTimeout(typing);
    typing = setTimeout(() => {
      typing = 0;
      if (search.isConnected) {
        adjust({ q: search.value, offset: null });
      }
    }, TYPING_MILLIS);
  });
  return {
    element,
    async show(asked, signal) {
      const params = new URLSearchParams({ sort: USUAL_SORT, ...Object.fromEntries(asked) });
      order.value = params.get('sort') ?? USUAL_SORT;
      if (!typing) {
        search.value = params.get('q') ?? '';
      }
      filter.value = params.get('status') ?? '';
      const fleet = await get('fleet', params, signal);
      const any = fleet.totals.tables > 0;
      redraw(element, any, () => [
        top,
        any
          ? [tables, bottom]
          : empty('No table has been reviewed yet', [
              'The job writes its reviews to the tables of the namespace ',
              code(status.namespace),
              '. Start it with ',
              code('icepilot run'),
              ' and send it queries; this page fills by itself.',
            ]),
      ]);
      redraw(top, [fleet.totals, fleet.log], () => (any || fleet.log) && summary(fleet));
      redraw(list, [fleet.tables, fleet.matching, `${params}`], () => listing(fleet, params));
      redraw(bottom, fleet.rewrites, () => recent(fleet.rewrites));
    },
  };
}
