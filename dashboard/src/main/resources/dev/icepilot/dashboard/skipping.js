// Why a layout skips: today's row groups beside the proposed ones.
import { get, isStatus } from './api.js';
import { h, redraw } from './dom.js';
import { count, moment, percent, taskTime, whole } from './format.js';
import { code, facts, field, keyed, select } from './parts.js';
import { adjust, link } from './route.js';
import { rowGroups } from './row-groups.js';
import { empty, noStudy } from './states.js';

const NEARLY_ALL = 0.9;
/** @type {Record<string, string>} */
const STAGES = {
  partition: 'their partition',
  file_bounds: 'their file’s bounds',
  group_bounds: 'their own bounds',
  dictionary: 'a dictionary',
  bloom: 'a Bloom filter',
};

/** What rules out the skipped row groups, and what the rest cost. @param {Panel} panel */
function account({ rectangles, row_groups: all, seconds, requests }) {
  const skipped = rectangles.filter((box) => !box.read);
  const causes = Object.entries(STAGES).flatMap(([stage, words]) => {
    const boxes = skipped.filter((box) => box.skipped_by === stage).length;
    return boxes ? `${whole(boxes)} by ${words}` : [];
  });
  const drawn = rectangles.length < all ? `, drawn from ${whole(all)}` : '';
  return facts([
    [
      'Read',
      `${whole(rectangles.length - skipped.length)} of ${count(rectangles.length, 'row group')}${drawn}`,
    ],
    ['Ruled out', causes.join(', ') || (skipped.length ? whole(skipped.length) : 'None')],
    [
      'The rest cost',
      `${taskTime(seconds)} of task time${requests === undefined ? '' : ` and ${count(Math.round(requests), 'request')}`}`,
    ],
  ]);
}

/** @param {Drawing} drawing */
function choosers({ columns, queries, query, picture }) {
  const names = columns.map((name) => [name]);
  return h(
    'div',
    'card',
    h(
      'div',
      'row',
      field(
        'Query',
        select(
          'query',
          queries.map(({ filter }, i) => [`${i}`, filter]),
          `${query}`,
          (value) => adjust({ query: value }),
        ),
        'grow',
      ),
      field(
        'Across',
        select('x', names, picture.x.column, (x) => adjust({ x, y: picture.y.column })),
      ),
      field(
        'Up',
        select('y', names, picture.y.column, (y) => adjust({ x: picture.x.column, y })),
      ),
    ),
    h(
      'div',
      'row small',
      keyed('accent', 'What the query asks for'),
      keyed('series-1', 'Row group read'),
      keyed('today', 'Row group skipped'),
      h(
        'span',
        'muted',
        'A box spans a row group’s least and greatest values. Axes go by rank, so equal lengths hold equal rows.',
      ),
    ),
  );
}

/** @param {string} name @param {string | undefined} layout @param {Panel} panel @param {Drawing['picture']} picture */
function side(name, layout, panel, { x, y }) {
  const drawn = panel.rectangles.length;
  return h(
    'section',
    'card',
    h(
      'div',
      'row spread',
      h('h2', '', name),
      h('h2', '', `${percent(panel.rows_share)} of rows read`),
    ),
    account(panel),
    rowGroups(name, panel, x, y),
    drawn > 1 &&
      panel.rectangles.every((box) => (box.x[1] - box.x[0]) * (box.y[1] - box.y[0]) > NEARLY_ALL) &&
      h(
        'p',
        'muted',
        'Each row group spans nearly all of both columns, so the boxes lie on top of one another.',
      ),
    code(layout),
  );
}

/** @param {string} table @returns {TableView} */
export function skippingView(table) {
  const [top, sides, age] = [h('div', 'stack'), h('div', 'halves'), h('p', 'muted small')];
  return {
    element: h('div', 'stack', top, sides, age),
    async show(params, signal) {
      const page = await get('table', { table }, signal);
      if (!page.study) {
        age.textContent = '';
        redraw(top, [page.study_problem], () => noStudy(page));
        redraw(sides, null, () => null);
        return;
      }
      const drawing = await get('row-groups', params, signal).catch((error) => {
        // A link may name a query or a column that a newer study lacks.
        if (!isStatus(error, 400) || !['query', 'x', 'y'].some((name) => params.has(name))) {
          throw error;
        }
        adjust({ query: null, x: null, y: null });
        return null;
      });
      if (drawing) {
        const { picture } = drawing;
        age.textContent = `As of ${moment(drawing.studied)}.${drawing.simulated ? ' Today’s row groups are simulated, until the next review measures the rewritten files.' : ''}`;
        redraw(
          top,
          [drawing.columns, drawing.queries, drawing.query, picture.x.column, picture.y.column],
          () => choosers(drawing),
        );
        redraw(sides, drawing, () => [
          side('Today', drawing.today, picture.today, picture),
          picture.proposed
            ? side(
                drawing.advised ? 'Proposed' : 'The layout that you picked',
                drawing.layout,
                picture.proposed,
                picture,
              )
            : empty(
                'No other layout is proposed',
                'Pick one yourself, and it is drawn here.',
                h('a', { class: 'button', href: link('what-if', { table }) }, 'Try a layout'),
              ),
        ]);
      }
    },
  };
}
