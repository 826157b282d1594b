// One table's advice and, folded away, the stages by which it came about.
import { get } from './api.js';
import { h, redraw } from './dom.js';
import { bytes, costGain, percent, scanCost, sentence } from './format.js';
import { outcomeCard } from './outcome.js';
import { link } from './route.js';
import { STAGES } from './stages.js';
import { healthCard } from './table-state.js';
import { verdict } from './verdict.js';

/** @param {TablePage} page @param {Actions} tasks */
function approval({ recommendation, repartitions, explanation, state }, tasks) {
  const { action, layout, payback, table_uuid, current, predicted } = recommendation;
  const extent = payback
    ? `${bytes(payback.rewrite_bytes)}, in ${payback.scope === 'all' ? 'the whole table' : 'the files that the advice names'}`
    : 'The whole table';
  return (
    action === 'rewrite' &&
    tasks.approve(
      {
        layout: layout.description,
        extent,
        repartitions,
        gains: costGain(current, predicted) > 0,
        explanation,
      },
      {
        layout_id: layout.id,
        table_uuid,
        revision: state?.revision,
        advised_bytes: payback?.rewrite_bytes ?? null,
      },
    )
  );
}

/** @param {TablePage} page @param {Actions} tasks */
function consent({ recommendation: { repartition, current, table_uuid }, state }, tasks) {
  if (!repartition) {
    return null;
  }
  const { layout, predicted, gain, risk } = repartition;
  const saving = `The average query should take ${scanCost(predicted)} in place of ${scanCost(current)}, which saves ${percent(gain)} of today’s cost.`;
  return tasks.approve(
    {
      layout: layout.description,
      extent: 'The whole table',
      repartitions: true,
      gains: true,
      explanation: { saving, writers: sentence(risk) },
    },
    { layout_id: layout.id, table_uuid, revision: state?.revision },
  );
}

/** @param {string} table @param {Actions} tasks @returns {TableView} */
export function tableView(table, tasks) {
  const [head, outcome, health, content] = [
    h('div', 'stack'),
    h('div', 'stack'),
    h('div', 'stack'),
    h('div', 'stack'),
  ];
  const steps = h('nav', { class: 'steps', 'aria-label': 'Stages' });
  const stages = h('div', 'stack', h('h2', '', 'How the advice came about'), steps, content);
  /** @type {Controls} */
  const controls = {
    candidate: ({ choice, layout_id }) =>
      h(
        'div',
        'row',
        h('a', { href: link('skipping', { table, layout_id, ...choice }) }, 'See why it skips'),
        h('a', { href: link('what-if', { table, layout_id, ...choice }) }, 'Vary it'),
      ),
    verification: (page) =>
      page.study && page.candidates.length > 0 && tasks.verify('Verify the candidates', {}),
  };
  return {
    element: h('div', 'stack', head, outcome, health, stages),
    async show(params, signal, overview) {
      const page = overview.state.reviewed ? await get('table', { table }, signal) : undefined;
      signal.throwIfAborted();
      redraw(outcome, overview.rewrites, () => outcomeCard(overview.rewrites));
      redraw(health, [overview.health, overview.maintenance], () => healthCard(overview));
      stages.hidden = !page;
      if (!page) {
        return;
      }
      const idle = overview.state.status !== 'running';
      const stage = STAGES.find(({ id }) => id === params.get('stage'));
      redraw(
        head,
        [
          page.recommendation,
          page.size,
          page.state?.outdated,
          page.state?.revision,
          page.study_problem,
          page.repartitions,
          idle,
        ],
        () => verdict(page, idle && approval(page, tasks), idle && consent(page, tasks)),
      );
      redraw(steps, [stage?.id], () =>
        STAGES.map(({ id, title }) =>
          h(
            'a',
            {
              href: link('table', { table, stage: id }),
              'aria-current': id === stage?.id && 'step',
            },
            title,
          ),
        ),
      );
      redraw(
        content,
        [stage?.id, page],
        () => stage && [h('h3', 'unseen', stage.title), stage.draw(page, controls)],
      );
    },
  };
}
