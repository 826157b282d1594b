// What the last rewrite did to real queries, beside what was predicted.
import { axis, chart, margins } from './charts.js';
import { h } from './dom.js';
import { count, moment, percent, saving, taskTime } from './format.js';
import { card, code, figures, keyed } from './parts.js';
import { colour } from './theme.js';

/** @typedef {{name: string, before: number, after: number}} Pair */

/** @param {Pair[]} pairs */
const beforeAndAfter = (pairs) =>
  chart(
    pairs
      .map(
        ({ name, before, after }) =>
          `${name}: ${taskTime(before)} before, ${taskTime(after)} after`,
      )
      .join('; '),
    40 + 56 * pairs.length,
    () => ({
      grid: { ...margins, top: 0, right: 72 },
      xAxis: axis({ type: 'value', min: 0, splitNumber: 3 }, { formatter: taskTime }),
      yAxis: axis({ type: 'category', inverse: true, data: pairs.map(({ name }) => name) }),
      series: /** @type {const} */ (['before', 'after']).map((when) => ({
        type: 'bar',
        barWidth: 16,
        data: pairs.map((pair) => pair[when]),
        itemStyle: {
          color: colour(when === 'before' ? 'today' : 'series-0'),
          borderRadius: [0, 3, 3, 0],
        },
        label: {
          show: true,
          position: 'right',
          color: colour('text'),
          formatter: (/** @type {ChartPoint} */ point) => taskTime(pairs[point.dataIndex][when]),
        },
      })),
    }),
  );

/** Nothing once it has been undone. @param {Rewrite[]} rewrites the newest first */
export function outcomeCard(rewrites) {
  const last = rewrites.find(({ state }) => state === 'done');
  if (last?.kind !== 'rewrite') {
    return null;
  }
  const {
    queries,
    current_seconds: before,
    predicted_seconds: after,
    predicted_gain: predicted,
    realised_gain: realised,
  } = last;
  /** @type {Pair[]} */
  const pairs = [
    ...(queries
      ? [
          {
            name: 'Real queries',
            before: queries.seconds_before,
            after: queries.seconds_before * (1 - queries.gain),
          },
        ]
      : []),
    ...(!before || after === undefined
      ? []
      : [
          {
            name: 'Predicted',
            before: queries?.seconds_before ?? before,
            after: (after * (queries?.seconds_before ?? before)) / before,
          },
        ]),
  ];
  const unknown = 'not yet known';
  return card(
    'What the last rewrite brought',
    [`${moment(last.time)}: `, code(last.layout)],
    figures([
      [
        'Real queries’ time',
        queries ? saving(queries.gain) : unknown,
        queries
          ? `±${percent(queries.margin)}; ${count(queries.scans_before, 'scan')} before and ${queries.scans_after} after`
          : 'needs the same queries before and after, with their times in the log',
      ],
      [
        'Cost on the real files',
        realised === undefined ? unknown : saving(realised),
        realised === undefined && 'the job measures it at its next review',
      ],
      ['Predicted', predicted === undefined ? 'not recorded' : saving(predicted)],
    ]),
    pairs.length > 0 && [
      beforeAndAfter(pairs),
      h(
        'div',
        'row small',
        keyed('today', 'Before'),
        keyed('series-0', 'After'),
        h(
          'span',
          'muted',
          queries?.measure === 'duration'
            ? 'The log has whole queries’ durations, and the predicted share is that of reading this table alone.'
            : `The mean task time${queries ? '; the predicted share is applied to the logged time before' : ''}.`,
        ),
      ),
    ],
  );
}
