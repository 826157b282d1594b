// The fleet's totals, and its latest rewrites.
import { h } from './dom.js';
import { bytes, capital, count, money, NONE, percent, saving, span, whole } from './format.js';
import { badge, breakable, card, code, figures, grid, muted, since } from './parts.js';
import { link } from './route.js';

/** @type {Record<string, Tone>} */
const STATES = { done: 'good', failed: 'bad', pending: 'warn', queued: 'warn', running: 'accent' };

/** @param {{table: string}} row */
export const tableLink = ({ table }) =>
  h('a', { href: link('table', { table }) }, breakable(table));

/** @param {Fleet['totals']} totals */
function basis({ scans, log_seconds: seconds, scans_per_day: pace, without_pace: untold }) {
  const log = seconds === undefined ? '' : ` in ${span(seconds)} of log`;
  const told = pace === undefined ? '' : `, taken as ${whole(pace)} a day`;
  const short = untold
    ? ` The log of ${count(untold, 'table')} is under an hour, which tells no pace, so savings there are given for a million scans.`
    : '';
  return h('p', 'muted small', `The figures rest on ${count(scans, 'scan')}${log}${told}.${short}`);
}

/** @param {Fleet} fleet */
export function summary({ totals, log }) {
  const judged = log ? log.understood + log.not_understood : 0;
  /** @type {(amount: number | undefined, note: string) => string} */
  const monthly = (amount, note) =>
    amount === undefined
      ? totals.scans_per_day === undefined
        ? 'needs an hour of log'
        : 'none measured yet'
      : `a month, ${note}`;
  return [
    figures([
      [
        'Could save',
        money(totals.money_per_month, totals.currency),
        monthly(totals.money_per_month, 'predicted'),
      ],
      [
        'Rewrites save',
        money(totals.saved_money_per_month, totals.currency),
        monthly(totals.saved_money_per_month, 'by their gain on the real files'),
      ],
      [
        'Rewrites',
        `${whole(totals.pending_rewrites)} pending`,
        `${whole(totals.finished_rewrites)} finished${totals.failed ? `, ${whole(totals.failed)} failed` : ''}`,
      ],
      [
        'Tables',
        whole(totals.tables),
        `${whole(totals.drifted)} drifted, ${whole(totals.with_findings)} with findings`,
      ],
      [
        'Log understood',
        log && judged ? percent(log.understood / judged) : NONE,
        judged ? `of the day’s ${whole(judged)} queries` : 'no statements yet',
      ],
      [
        'Last review',
        totals.reviewed ? since(totals.reviewed) : NONE,
        log?.newest_query && ['last query ', since(log.newest_query)],
      ],
    ]),
    totals.scans > 0 && basis(totals),
  ];
}

/** @param {number | undefined} gain */
const gained = (gain) => (gain === undefined ? NONE : saving(gain));

/** @param {Rewrite[]} rewrites */
export const recent = (rewrites) =>
  card(
    'Recent rewrites',
    'The cost of a scan afterwards: as predicted, as measured on the real files, and by the logged times of real queries.',
    rewrites.length
      ? grid('Recent rewrites', rewrites, [
          { title: 'Table', kind: 'table', cell: tableLink },
          {
            title: 'State',
            cell: (row) =>
              badge(
                capital(row.kind === 'undo' ? `undo ${row.state}` : row.state),
                STATES[row.state] ?? 'plain',
              ),
          },
          {
            title: 'Layout',
            kind: 'wide',
            cell: (row) => [
              code(row.layout),
              row.state !== 'done' &&
                row.reason &&
                h(
                  'div',
                  row.state === 'failed' ? 'toned bad small' : 'muted small',
                  capital(row.reason),
                ),
            ],
          },
          { title: 'Size', kind: 'number', cell: (row) => bytes(row.bytes) },
          { title: 'Predicted', kind: 'number', cell: (row) => gained(row.predicted_gain) },
          { title: 'On the files', kind: 'number', cell: (row) => gained(row.realised_gain) },
          { title: 'In the log', kind: 'number', cell: (row) => gained(row.queries?.gain) },
          { title: 'When', kind: 'number', cell: (row) => since(row.time) },
        ])
      : muted('None has been requested.'),
  );
