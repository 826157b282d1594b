// One table over time: what scans filtered on, what they read, and what was done about it.
import { get } from './api.js';
import { axis, chart, shareAxis, tooltip } from './charts.js';
import { h, redraw } from './dom.js';
import { capital, moment, percent, saving, sentence } from './format.js';
import { badge, card, code, grid, keyed, muted } from './parts.js';
import { query } from './route.js';
import { colour, series } from './theme.js';

/** @type {Record<TimelineEvent['type'], Tone>} */
const TONES = {
  drift: 'warn',
  decision: 'accent',
  request: 'plain',
  rewrite: 'good',
  undo: 'plain',
};
const SYMBOLS = { drift: 'triangle', decision: 'diamond', rewrite: 'circle', undo: 'rect' };

/** @param {TimelineEvent} event */
const title = ({ type, kind }) =>
  ({
    drift: `${capital(kind)} drift`,
    decision: `Advice: ${kind}`,
    request: `Request ${kind}`,
    rewrite: `Rewrite ${kind}`,
    undo: `Undo ${kind}`,
  })[type];

/** @param {TimelineEvent} event @returns {Tone} */
const tone = ({ type, kind }) =>
  kind === 'failed' ? 'bad' : type !== 'rewrite' || kind === 'done' ? TONES[type] : 'plain';

/**
 * Both charts have one time axis, and the same marks.
 * @param {Timeline} timeline
 * @param {string} label
 * @param {{name: string, tone: Tone, points: [string, number | undefined][], dashed?: boolean, stepped?: boolean}[]} lines
 */
function overTime({ reviews, events }, label, lines) {
  const times = [...reviews, ...events].map(({ time }) => Date.parse(time));
  const [from, to] = [Math.min(...times), Math.max(...times)];
  const slack = Math.max(1000, (to - from) / 50);
  const marked = events.flatMap((event) =>
    event.type === 'request' || tone(event) === 'plain'
      ? []
      : { event, symbol: SYMBOLS[event.type] },
  );
  return [
    chart(label, 250, (width) => ({
      useUTC: true,
      grid: { left: 48, right: 36, top: 20, bottom: 28 },
      tooltip: tooltip('axis', (first, all) => [
        moment(first.value[0]),
        ...all
          .filter((point) => point.value[1] !== null)
          .map((point) => `${point.seriesName}: ${percent(point.value[1])}`),
      ]),
      xAxis: axis({
        type: 'time',
        name: 'UTC',
        nameGap: 4,
        min: from - slack,
        max: to + slack,
        splitNumber: Math.ceil(width / 160),
        splitLine: { show: false },
      }),
      yAxis: shareAxis(
        lines.some((line) => line.points.some(([, share = 0]) => share > 0.6))
          ? { max: 1, interval: 0.25 }
          : {},
      ),
      series: [
        ...lines.map((line) => ({
          type: 'line',
          name: line.name,
          data: line.points.map(([time, share]) => [Date.parse(time), share ?? null]),
          color: colour(line.tone),
          step: line.stepped && 'end',
          symbol: 'circle',
          symbolSize: line.points.length > 60 ? 2 : 5,
          lineStyle: { width: 2, type: line.dashed ? 'dashed' : 'solid' },
          areaStyle: { opacity: line.dashed ? 0 : 0.08 },
        })),
        {
          type: 'line',
          markLine: {
            silent: true,
            symbolSize: 9,
            label: { show: false },
            data: marked.map(({ event, symbol }) => [
              {
                xAxis: Date.parse(event.time),
                y: 222,
                symbol: 'none',
                lineStyle: { color: colour(tone(event)), type: 'dotted' },
              },
              { xAxis: Date.parse(event.time), y: 8, symbol },
            ]),
          },
        },
      ],
    })),
    h(
      'div',
      'row small',
      lines.map((line) => keyed(line.tone, line.name)),
      h('span', 'toned warn', '▲ Drift'),
      h('span', 'toned accent', '◆ Decision'),
      h('span', 'toned good', '● Rewrite'),
    ),
  ];
}

/** @param {TimelineEvent} event */
const details = ({
  type,
  kind,
  summary,
  reason,
  layout,
  predicted_gain: predicted,
  realised_gain: realised,
  approved_by: approver,
}) => [
  layout &&
    !reason?.includes(layout) &&
    !(type === 'decision' && kind === 'keep') &&
    h('div', '', code(layout)),
  [summary, reason].map((text) => text && h('div', '', sentence(text))),
  approver && h('div', 'muted', `Approved with the token “${approver}”.`),
  realised !== undefined &&
    h(
      'div',
      '',
      `Scans cost ${saving(realised)}${predicted === undefined ? '' : `; predicted was ${saving(predicted)}`}.`,
    ),
];

/** @param {string} table @param {Timeline} timeline */
function draw(table, timeline) {
  const { reviews, filters, times, events } = timeline;
  return [
    card(
      'Filter mix',
      'The share of each window’s scans that filter on a column. A drift event compares only the scans just before and after the change, so its shares differ from these, which catch up as the window moves on.',
      !filters.length
        ? muted('No filter that prunes has been recorded.')
        : overTime(
            timeline,
            `Filters over time on ${filters.map((one) => one.column).join(', ')}`,
            filters.map(({ column, shares }, i) => ({
              name: column,
              tone: series(i),
              points: times.map((time, at) => [time, shares[at]]),
            })),
          ),
    ),
    reviews.length > 0 &&
      card(
        'Rows read',
        'The share of rows that the mean scan reads, measured on the real files at each review.',
        overTime(
          timeline,
          `Rows read over time; lately ${percent(reviews.at(-1)?.current_rows_share)}`,
          [
            {
              name: 'Measured',
              stepped: true,
              tone: 'series-0',
              points: reviews.map((review) => [review.time, review.current_rows_share]),
            },
            {
              name: 'Predicted for the advised layout',
              tone: 'series-2',
              dashed: true,
              stepped: true,
              points: reviews.map((review) => [review.time, review.predicted_rows_share]),
            },
          ],
        ),
      ),
    card(
      'Events',
      'The newest first.',
      grid('Events', events, [
        { title: 'When', kind: 'name', cell: (event) => moment(event.time) },
        { title: 'Event', cell: (event) => badge(title(event), tone(event)) },
        { title: 'Details', kind: 'wide', cell: details },
      ]),
      h(
        'div',
        '',
        h('a', { class: 'button', href: `api/timeline.csv${query({ table })}` }, 'Download CSV'),
      ),
    ),
  ];
}

/** @param {string} table @returns {TableView} */
export function timelineView(table) {
  const element = h('div', 'stack');
  return {
    element,
    async show(_params, signal) {
      const timeline = await get('timeline', { table }, signal);
      redraw(element, timeline, () => draw(table, timeline));
    },
  };
}
