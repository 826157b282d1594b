// A table's one state, as it stands at the head of each of its views and in the fleet.
import { h } from './dom.js';
import { capital, moment, sentence } from './format.js';
import { badge, card, code, facts, grid, muted } from './parts.js';

/** @type {Record<TableState['status'], [string, Tone]>} */
const STATUSES = {
  running: ['Rewriting', 'accent'],
  failed: ['Failed', 'bad'],
  rewritten: ['Rewritten', 'good'],
  undone: ['Undone', 'plain'],
  unqueried: ['No queries yet', 'plain'],
  idle: ['Idle', 'plain'],
  pending: ['Pending', 'warn'],
  rewrite: ['Rewrite advised', 'accent'],
  keep: ['Keep', 'good'],
};

/** @param {TableState['status']} status */
export const statusBadge = (status) => badge(...STATUSES[status]);

/** @param {TableState} state @param {Child} undo @param {boolean} aboveAdvice which gives the reason for a keep itself */
export const stateBanner = ({ status, summary, hold, can_undo }, undo, aboveAdvice) =>
  h(
    'section',
    { class: `notice banner ${STATUSES[status][1]}`, 'aria-label': 'State' },
    h(
      'div',
      '',
      h('p', '', statusBadge(status), ' ', summary),
      hold &&
        !(aboveAdvice && status === 'keep') &&
        h(
          'p',
          '',
          h('strong', '', status === 'keep' ? 'Why: ' : 'Why not rewritten: '),
          `${hold.reason} ${hold.next}`,
        ),
    ),
    can_undo && undo,
  );

/** @param {Overview} overview */
export const healthCard = ({ health, maintenance }) =>
  health &&
  Boolean(health.findings?.length || maintenance) &&
  card(
    'Findings',
    `From the table’s metadata, as of ${moment(health.time)}.`,
    health.findings?.length
      ? grid('Findings', health.findings, [
          { title: 'Finding', cell: (finding) => badge(finding.code, 'warn') },
          {
            title: 'What it costs',
            kind: 'wide',
            cell: (finding) => `${sentence(finding.summary)} ${sentence(finding.cost)}`,
          },
          {
            title: 'Fix',
            kind: 'wide',
            cell: ({ fix }) => (fix.startsWith('icepilot') ? code(fix) : sentence(fix)),
          },
        ])
      : muted('Nothing is wrong.'),
    maintenance &&
      facts([
        [
          'Last maintenance',
          `${capital(maintenance.status)}, ${moment(maintenance.time)}: ${maintenance.reason}`,
        ],
      ]),
  );
