// A layout that the reader picks, and what it would do.

import { get, isStatus } from './api.js';
import { h, redraw } from './dom.js';
import {
  bytes,
  costGain,
  count,
  moment,
  percent,
  scanCost,
  sentence,
  taskTime,
  whole,
} from './format.js';
import { layoutForm } from './layout-form.js';
import { card, change, code, figures, notice } from './parts.js';
import { winnersAndLosers } from './queries.js';
import { adjust, link } from './route.js';
import { scripts } from './stage-export.js';
import { trialsCard } from './stage-verification.js';
import { cause, empty, noStudy } from './states.js';
import { explained } from './verdict.js';

/** @type {Choice} */
const BLANK = {
  partitions: [],
  leading_keys: [],
  order: 'none',
  columns: [],
  file_bytes: 2 ** 29,
  row_group_bytes: 2 ** 27,
  blooms: [],
};

/** The one in the address, or else the best found. @param {URLSearchParams} params @param {TablePage} page @returns {Choice} */
function choiceOf(params, page) {
  const best = page.candidates.find((candidate) => candidate.comparison)?.choice ?? BLANK;
  return !Object.keys(BLANK).some((name) => params.has(name))
    ? best
    : {
        partitions: params.getAll('partitions'),
        leading_keys: params.getAll('leading_keys'),
        order: params.get('order') ?? (params.has('columns') ? 'linear' : 'none'),
        columns: params.getAll('columns'),
        file_bytes: Number(params.get('file_bytes')) || best.file_bytes,
        row_group_bytes: Number(params.get('row_group_bytes')) || best.row_group_bytes,
        blooms: params.getAll('blooms'),
      };
}

/** @param {Outcome} outcome */
function numbers({ prediction: { current, predicted, interval }, best_rows_share: best }) {
  return figures([
    [
      'A query takes',
      change(current.scan_seconds, predicted.scan_seconds, taskTime),
      'of task time on this table',
    ],
    [
      'Rows read',
      change(current.rows_share, predicted.rows_share, percent),
      `likely ${percent(interval.low)} to ${percent(interval.high)}`,
    ],
    ['Files', whole(predicted.files), count(predicted.row_groups, 'row group')],
    ['Best layout found', percent(best), 'of rows read'],
  ]);
}

/** @param {TablePage} page @param {Outcome} outcome @param {Actions} tasks */
function prediction({ table, study, verifications, recommendation, size, state }, outcome, tasks) {
  const { layout, repartitions, explanation, in_place: inPlace } = outcome;
  const { current, predicted, warnings } = outcome.prediction;
  const picked = { ...outcome.choice, layout_id: outcome.layout_id };
  const trials = verifications.filter((trial) => trial.layout_id === outcome.layout_id);
  const extent = `${size ? `${bytes(size.bytes)}, in the` : 'The'} whole table`;
  return [
    card(
      'Prediction',
      study &&
        `Simulated on ${count(study.rows, 'sampled row')} and ${count(study.scans, 'scan')}, as of ${moment(study.time)}.${study.simulated ? ' Today’s files are simulated too, until the next review measures them.' : ''}`,
      code(layout),
      inPlace
        ? notice(
            'good',
            `The table has this layout already. A query takes ${scanCost(current)} and reads ${percent(current.rows_share)} of its rows. Change it, to try another.`,
          )
        : [
            explained(explanation),
            numbers(outcome),
            warnings.map((warning) => notice('warn', sentence(warning))),
            winnersAndLosers(outcome.prediction),
          ],
      h(
        'div',
        'row',
        tasks.verify('Send to verification', picked),
        h(
          'a',
          { class: 'button', href: link('skipping', { table, ...picked }) },
          'See why it skips',
        ),
        !inPlace &&
          state?.status !== 'running' &&
          tasks.approve(
            { layout, extent, repartitions, gains: costGain(current, predicted) > 0, explanation },
            { ...picked, table_uuid: recommendation.table_uuid, revision: state?.revision },
          ),
      ),
    ),
    trials.length > 0 && trialsCard(trials),
    scripts(outcome.exports),
  ];
}

/** @param {string} table @param {Actions} tasks @returns {TableView} */
export function whatIfView(table, tasks) {
  const element = h('div');
  const form = h('section', { class: 'card', 'aria-label': 'Layout' });
  const result = h('div', 'stack');
  const both = h('div', 'sided', form, result);
  /** @type {TablePage | undefined} */
  let last;

  /** @param {TablePage} page @param {URLSearchParams} params */
  function drawForm(page, params) {
    const choice = choiceOf(params, page);
    const { columns, orders } = page.study ?? { columns: [], orders: [] };
    redraw(form, [columns, choice], () => {
      result.classList.add('stale');
      return layoutForm({ columns, orders }, choice, (changes) =>
        adjust({ ...choice, ...changes, layout_id: null }),
      );
    });
    return choice;
  }

  return {
    element,
    async show(params, signal) {
      // The choice changes at once, so that the next edit builds on this one.
      if (last?.study) {
        drawForm(last, params);
      }
      const page = await get('table', { table }, signal);
      signal.throwIfAborted();
      const { study } = page;
      redraw(element, [!study, page.study_problem], () => (study ? both : noStudy(page)));
      if (!study) {
        return;
      }
      last = page;
      const choice = drawForm(page, params);
      try {
        const outcome = await get(
          'what-if',
          { table, ...choice, layout_id: params.get('layout_id') },
          signal,
        );
        redraw(
          result,
          [outcome, page.verifications, page.state?.status, page.state?.revision],
          () => prediction(page, outcome, tasks),
        );
      } catch (error) {
        if (!isStatus(error, 400)) {
          throw error;
        }
        redraw(result, cause(error), () =>
          h('div', { role: 'alert' }, empty('This is not a layout yet', cause(error))),
        );
      }
      result.classList.remove('stale');
    },
  };
}
