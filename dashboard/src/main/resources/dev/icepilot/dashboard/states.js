// What a view shows in place of its content.
import { h } from './dom.js';
import { sentence } from './format.js';
import { button } from './parts.js';

/** @param {string} title @param {Child} help @param {Child} [action] */
export const empty = (title, help, action) =>
  h('div', 'card', h('div', 'state', h('h2', '', title), h('p', '', help), action));

export const loading = () =>
  h(
    'div',
    { class: 'stack', role: 'status', 'aria-label': 'Loading' },
    h('div', 'skeleton'),
    h('div', 'skeleton'),
  );

/** @param {unknown} error */
export const cause = (error) => sentence(error instanceof Error ? error.message : String(error));

/** @param {unknown} error @param {() => void} retry */
export const failed = (error, retry) =>
  h(
    'div',
    { role: 'alert' },
    empty('This could not be loaded', cause(error), button('Try again', retry)),
  );

/** @param {TablePage} [page] */
export const noStudy = (page) =>
  empty(
    'No layouts can be tried yet',
    page?.study_problem
      ? sentence(page.study_problem)
      : 'This needs a study of the table: some of its rows and scans. The job stores one once the table has rows and advisor.min-scans scans, unless profile.max-values is 0.',
  );

/** @param {TablePage} page */
export const noAnalysis = (page) =>
  empty('The columns have not been profiled', sentence(page.recommendation.reason));
