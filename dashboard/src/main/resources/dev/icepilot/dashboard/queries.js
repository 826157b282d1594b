// The queries that win and lose by a layout, grouped by the pattern of their filters.

import { percent, taskTime } from './format.js';
import { change, code, grid, muted } from './parts.js';

/** Its figures are means over the group, so no one query's literals stand beside them. @param {QueryGroup} group */
export const pattern = ({ pattern, filter }) =>
  (pattern ?? filter) === 'true' ? 'No filter that prunes' : code(pattern ?? filter);

/** @param {string} title @param {QueryGroup[]} groups  @param {string} otherwise */
const list = (title, groups, otherwise) =>
  !groups.length
    ? muted(otherwise)
    : grid(title, groups, [
        { title, kind: 'wide', cell: pattern },
        { title: 'Of scans', kind: 'number', cell: (row) => percent(row.scans_share) },
        {
          title: 'Mean time',
          kind: 'number',
          cell: (row) => change(row.current_seconds, row.predicted_seconds, taskTime),
        },
        {
          title: 'Rows read',
          kind: 'number',
          cell: (row) =>
            `${percent(row.current_rows_share)} → ${percent(row.predicted_rows_share)}`,
        },
      ]);

/** @param {Prediction} prediction */
export const winnersAndLosers = ({ winners, losers }) => [
  list('Queries that win', winners, 'No query skips much more.'),
  list(
    'Queries that lose',
    losers.map(({ group }) => group),

    'No query loses much.',
  ),
];
