// The table view with all of its stages, from data in the page.
import { byId, h } from './dom.js';
import { folded, grid, muted } from './parts.js';
import { STAGES } from './stages.js';
import { startTheme } from './theme.js';
import { verdict } from './verdict.js';

/** @type {{pages: TablePage[], summary?: CatalogSummary}} */
const { pages, summary } = JSON.parse(byId('data').textContent ?? '');
const main = byId('main');

/** @param {string} table */
function linkTo(table) {
  const place = pages.findIndex((page) => page.table === table);
  return place < 0 ? h('strong', '', table) : h('a', { href: `#table-${place}` }, table);
}

/** @param {CatalogSummary} summary */
const overview = ({ headline, headings, rows, basis }) =>
  h(
    'section',
    { class: 'card', 'aria-label': 'Summary' },
    h('h2', '', headline),
    rows.length > 0 &&
      grid(
        'Tables to rewrite',
        rows,
        headings.map((title, column) => ({
          title,
          kind: column > 0 ? 'number' : undefined,
          cell: (row) => (column > 0 ? row[column] : linkTo(row[0])),
        })),
      ),
    basis.map(muted),
  );

startTheme();
document.title = `${pages.length === 1 ? pages[0].table : `${pages.length} tables`} · icepilot`;
main.replaceChildren(
  ...(summary ? [overview(summary)] : []),
  h(
    'nav',
    { class: 'row', 'aria-label': 'Tables' },
    pages.length > 1 && pages.map((page) => linkTo(page.table)),
  ),
  ...pages.map((page, i) =>
    h(
      'article',
      { class: 'stack', id: `table-${i}` },
      h('h1', '', page.table),
      verdict(page),
      STAGES.map((stage, step) => folded(`${step + 1}. ${stage.title}`, stage.draw(page))),
    ),
  ),
);
main.ariaBusy = 'false';
addEventListener('beforeprint', () => {
  for (const details of document.querySelectorAll('details')) {
    details.open = true;
  }
});
