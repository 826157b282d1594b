import { h } from './dom.js';
import { count, moment, NONE, whole } from './format.js';
import { card, code, grid, meter } from './parts.js';
import { empty } from './states.js';

/** @param {Trial[]} trials @param {Child} [action] */
export const trialsCard = (trials, action) =>
  card(
    'Predicted against measured',
    'The share of rows read. Each layout was built as a shadow table, and the scans were measured on its real files.',
    grid('Verifications', trials, [
      {
        title: 'Layout',
        kind: 'wide',
        cell: (row) => [
          code(row.layout),
          h(
            'div',
            'muted small',
            `${moment(row.time)}; ${count(row.scans, 'scan')}, ${count(row.shadow_rows, 'row')}`,
          ),
        ],
      },
      { title: 'Before', cell: (row) => meter(row.current_rows_share, 'today') },
      { title: 'Predicted', cell: (row) => meter(row.predicted_rows_share) },
      { title: 'Measured', cell: (row) => meter(row.measured_rows_share, 'good') },
      trials.some((row) => row.engine_millis !== undefined) && {
        title: 'Engine time',
        kind: 'number',
        cell: (row) => (row.engine_millis === undefined ? NONE : `${whole(row.engine_millis)} ms`),
      },
    ]),
    action && h('div', '', action),
  );

/** @param {TablePage} page @param {Controls} [controls] */
export function verificationStage(page, controls) {
  const action = controls?.verification(page);
  return page.verifications.length
    ? trialsCard(page.verifications, action)
    : empty(
        'Nothing has been verified',
        [
          'Verification builds each candidate as a shadow table, and measures what the scans read there. The table itself is not changed.',
          !action && [' Run ', code('icepilot verify'), ' on this advice.'],
        ],
        action,
      );
}
