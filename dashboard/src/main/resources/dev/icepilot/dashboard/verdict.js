// The advice for a table, at the head of its view.
import { h } from './dom.js';
import { bytes, count, moment, percent, sentence, taskTime } from './format.js';
import { badge, change, code, facts, figures, folded, notice } from './parts.js';

/** The three sentences with which advice opens, and then its risks. @param {Explanation} explanation */
export const explained = ({ change, why, saving, slower, writers }) => [
  h('p', 'lead', h('strong', '', change), ` ${why} ${saving}`),
  slower &&
    facts([
      ['Slower', slower],
      ['Writers', writers],
    ]),
];

/** @param {Recommendation} advice @param {Child} action */
function offer({ repartition, gain }, action) {
  return (
    repartition &&
    h(
      'div',
      { class: 'stack', role: 'group', 'aria-label': 'Another partition spec' },
      h('div', 'row spread', h('h3', '', 'Another partition spec would save more'), action),
      facts([
        ['Layout', code(repartition.layout.description)],
        [
          'Saves',
          `${percent(repartition.gain)} of today's cost, against ${percent(gain)} with today's spec`,
        ],
        ['Risk', sentence(repartition.risk)],
      ]),
    )
  );
}

/** @param {TablePage} page */
function numbers({ recommendation: advice, size }) {
  const { current, predicted, interval } = advice;
  const next = advice.action === 'rewrite' ? predicted : undefined;
  /** @type {[string, Child, Child][]} */
  const items = [
    [
      'A query takes',
      current.scan_seconds === undefined
        ? change(current.cost_bytes, next?.cost_bytes, bytes)
        : change(current.scan_seconds, next?.scan_seconds, taskTime),
      'of task time on this table',
    ],
    [
      'Rows read',
      change(current.rows_share, next?.rows_share, percent),
      next && interval
        ? `likely ${percent(interval.low)} to ${percent(interval.high)}`
        : 'by the mean scan',
    ],
  ];
  if (size) {
    items.push([
      'Table',
      bytes(size.bytes),
      `${count(size.rows, 'row')} in ${count(size.files, 'file')}`,
    ]);
  }
  return figures(items);
}

/** @param {TablePage} page @param {Child} [action] @param {Child} [offerAction] */
export function verdict(page, action, offerAction) {
  const { recommendation: advice, explanation, state, study_problem } = page;
  const rewrite = advice.action === 'rewrite';
  const reviewed = `Reviewed ${moment(advice.time)}`;
  const content = [
    explained(explanation),
    advice.warnings?.map((warning) => notice('warn', sentence(warning))),
    numbers(page),
    h('p', 'muted small', explanation.basis),
  ];
  const details = facts([
    [state?.outdated ? 'Then' : 'Today', code(advice.current_layout.description)],
    rewrite && ['Proposed', code(advice.layout.description)],
    rewrite && ['Gain', sentence(advice.reason)],
    advice.last_request &&
      advice.last_request.state !== 'open' && [
        'Last request',
        sentence(advice.last_request.reason),
      ],
  ]);
  return h(
    'section',
    { class: 'card', 'aria-label': 'Advice' },
    state?.outdated
      ? folded(`The advice from before that (${reviewed.replace('R', 'r')})`, content, details)
      : [
          h(
            'div',
            'row spread',
            h(
              'div',
              'row',
              !state && (rewrite ? badge('Rewrite', 'accent') : badge('Keep', 'good')),
              h('span', 'muted small', reviewed),
            ),
            action,
          ),
          content,
          folded('The layouts in full', details),
          offer(advice, offerAction),
        ],
    study_problem && notice('warn', sentence(study_problem)),
  );
}
