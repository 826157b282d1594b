import { axis, chart, heatMap, margins, shareAxis, tooltip } from './charts.js';
import { h } from './dom.js';
import { capital, count, percent } from './format.js';
import { card, code, grid, meter, muted } from './parts.js';
import { pattern } from './queries.js';
import { empty } from './states.js';
import { colour } from './theme.js';

const MAX_COLUMNS = 12;

/** @param {string} label @param {[string, number][]} shares */
const bars = (label, shares) =>
  chart(
    `${label}: ${shares.map(([name, share]) => `${name} ${percent(share)}`).join(', ')}`,
    36 + 34 * shares.length,
    () => ({
      grid: { ...margins, top: 0, right: 52 },
      tooltip: tooltip('item', (point) => [
        `${point.name}: ${percent(shares[point.dataIndex][1])}`,
      ]),
      xAxis: shareAxis({ max: 1, interval: 0.25 }),
      yAxis: axis(
        { type: 'category', inverse: true, data: shares.map(([name]) => name) },
        { width: 130, overflow: 'truncate' },
      ),
      series: {
        type: 'bar',
        barWidth: 16,
        data: shares.map(([, share]) => share),
        itemStyle: { color: colour('series-0'), borderRadius: [0, 3, 3, 0] },
        label: {
          show: true,
          position: 'right',
          color: colour('text'),
          formatter: (/** @type {ChartPoint} */ point) => percent(shares[point.dataIndex][1]),
        },
      },
    }),
  );

/** @param {Workload} workload @returns {[string, number][]} */
function kinds({ columns }) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const [kind, scans] of columns.flatMap((column) => Object.entries(column.kinds))) {
    counts.set(kind, (counts.get(kind) ?? 0) + scans);
  }
  const total = [...counts.values()].reduce((sum, scans) => sum + scans, 0);
  return [...counts]
    .sort((a, b) => b[1] - a[1])
    .map(([kind, scans]) => [capital(kind.replaceAll('_', ' ')), scans / total]);
}

/** @param {Workload} workload */
function together({ columns, pairs, scans }) {
  const top = columns.slice(0, MAX_COLUMNS);
  return !pairs.length
    ? muted('No scan filters on two columns.')
    : heatMap(
        `Columns filtered together; most often ${pairs[0].columns.join(' and ')}`,
        top.map((one) => one.column),
        [
          ...top.map((one) => ({ columns: [one.column, one.column], scans: one.scans })),
          ...pairs,
        ].map((pair) => ({
          columns: pair.columns,
          share: pair.scans / scans,
          words: `${[...new Set(pair.columns)].join(' and ')}: ${percent(pair.scans / scans)} of scans`,
        })),
        percent,
      );
}

/** @param {TablePage} page */
export function workloadStage(page) {
  const { workload, analysis, fixes } = page.recommendation.evidence;
  return [
    !workload.columns.length
      ? empty(
          'No scan has a filter that prunes',
          `The window holds ${count(workload.scans, 'scan')} of this table.`,
        )
      : h(
          'div',
          'halves',
          card(
            'Filter frequency',
            'The share of scans that filter on a column.',
            bars(
              'Filter frequency',
              workload.columns
                .slice(0, MAX_COLUMNS)
                .map((one) => [one.column, one.scans / workload.scans]),
            ),
          ),
          card(
            'Predicate kinds',
            'The share of all predicates.',
            bars('Predicate kinds', kinds(workload)),
          ),
          card(
            'Co-occurrence',
            'The share of scans that filter on both columns.',
            together(workload),
          ),
          analysis &&
            card(
              'Complexity',
              `Scans by how many columns they filter on. The mean filter passes ${percent(analysis.selectivity)} of rows.`,
              bars(
                'Complexity',
                analysis.complexity.map((share, columns) => [count(columns, 'column'), share]),
              ),
            ),
        ),
    page.top_queries.length > 0 &&
      card(
        'Top queries',
        'Grouped by the pattern of their filter, the dearest first.',
        grid('Top queries', page.top_queries, [
          { title: 'Filter', kind: 'wide', cell: pattern },
          { title: 'Share of scans', cell: (row) => meter(row.scans_share ?? 0) },
          { title: 'Rows read today', cell: (row) => meter(row.current_rows_share, 'today') },
        ]),
      ),
    !!fixes?.length &&
      card(
        'Filters that cannot prune',
        'No layout helps these until the query changes. Those whose fix could save most come first.',
        grid('Filters that cannot prune', fixes, [
          { title: 'Condition', kind: 'wide', cell: (row) => code(row.condition) },
          { title: 'Why', kind: 'wide', cell: (row) => row.reason ?? '' },
          {
            title: 'Write instead',
            kind: 'wide',
            cell: (row) => (row.rewrite ? code(row.rewrite) : ''),
          },
          { title: 'Share of scans', cell: (row) => meter(row.scans_share) },
          {
            title: 'Could save up to',
            cell: (row) => (row.max_saving ? meter(row.max_saving) : ''),
          },
        ]),
      ),
  ];
}
