import { h } from './dom.js';
import { count, scanCost, sentence, whole } from './format.js';
import { badge, card, code, grid, meter } from './parts.js';
import { winnersAndLosers } from './queries.js';
import { empty } from './states.js';

/** @param {TablePage} page @param {Controls} [controls] */
export function candidatesStage({ recommendation: advice, candidates, state }, controls) {
  if (!candidates.length) {
    return empty('There are no candidates', sentence(advice.reason));
  }
  const { candidates_ranked: ranked, candidates_simulated: simulated } = advice.evidence;
  const today = {
    name: state?.outdated ? 'At the review' : 'Today',
    layout: advice.current_layout.description,
    predicted: advice.current,
    advised: false,
    in_place: false,
  };
  const rows = [
    today,
    ...candidates.map((candidate, i) => ({ ...candidate, name: `Candidate ${i + 1}` })),
  ];
  const dearest = Math.max(1, ...rows.map((row) => row.predicted.cost_bytes));
  return [
    card(
      'Candidates compared',
      `The best of ${count(ranked, 'layout')} ranked and ${whole(simulated)} simulated. The first row is measured on the real files. A layout that has been advised stays so until another beats it by a margin.`,
      grid('Candidates', rows, [
        {
          title: 'Name',
          kind: 'name',
          cell: (row) => [
            row.name,
            row.advised && [' ', badge('Advised', 'accent')],
            row.in_place && [' ', badge('Today', 'good')],
          ],
        },
        { title: 'Layout', kind: 'wide', cell: (row) => code(row.layout) },
        {
          title: 'Rows read',
          cell: (row) => meter(row.predicted.rows_share, row === today ? 'today' : 'accent'),
        },
        {
          title: 'A query takes',
          cell: (row) =>
            meter(
              row.predicted.cost_bytes / dearest,
              row === today ? 'today' : 'accent',
              scanCost(row.predicted),
            ),
        },
        { title: 'Files', kind: 'number', cell: (row) => whole(row.predicted.files) },
        { title: 'Row groups', kind: 'number', cell: (row) => whole(row.predicted.row_groups) },
      ]),
    ),
    h(
      'div',
      'halves',
      candidates.map(
        (candidate, i) =>
          candidate.comparison &&
          !candidate.in_place &&
          card(
            `Candidate ${i + 1}`,
            code(candidate.layout),
            winnersAndLosers(candidate.comparison),
            controls?.candidate(candidate),
          ),
      ),
    ),
  ];
}
