// Starts verifications, rewrites and undos, and follows them.
import { get, post } from './api.js';
import { confirm } from './dialog.js';
import { h, redraw } from './dom.js';
import { bytes, capital, sentence } from './format.js';
import { button, code, facts, muted, notice, since } from './parts.js';
import { cause } from './states.js';

const POLL_MILLIS = 1000;
/** @type {Record<Task['state'], Tone>} */
const TONES = { waiting: 'accent', running: 'accent', done: 'good', failed: 'bad' };

/** @param {Task} task */
const isOpen = (task) => task.state === 'waiting' || task.state === 'running';

/** @param {Task} task */
const taskNotice = ({ kind, state, reason, layouts = [], time }) =>
  notice(
    TONES[state],
    h('strong', '', `${capital(kind)} ${state}. `),
    sentence(reason),
    ' ',
    h('span', 'muted', 'Asked for ', since(time), '.'),
    layouts.map((layout) => h('div', '', code(layout))),
  );

/** @param {string} table @param {Proposal} proposal */
const rewriteRisks = (table, { layout, extent, repartitions, gains, explanation }) => [
  facts([
    ['Table', code(table)],
    ['Layout', code(layout)],
    ['Extent', extent],
    ['Prediction', explanation.saving],
    !!explanation.slower && ['Slower', explanation.slower],
    !repartitions && ['Writers', explanation.writers],
  ]),
  !gains && notice('warn', 'This layout is predicted to be no better than today’s.'),
  repartitions && notice('warn', explanation.writers),
  muted(
    'It starts now. The rows stay the same, and are checked before each commit. The old files take storage until their snapshots expire.',
  ),
];

/** @param {string} table @param {UndoPlan} plan */
const undoRisks = (table, { reason, notes = [], bytes: moved }) => [
  facts([
    ['Table', code(table)],
    ['Restores', sentence(reason)],
    [
      'Rewrites',
      moved ? bytes(moved) : 'No file. The rows keep their order until something rewrites them.',
    ],
  ]),
  notes.map((note) => notice('warn', sentence(note))),
  muted('Every commit of other writers stays. The undone layout is not advised again.'),
];

/**
 * The buttons are absent where the operator has not allowed them, and for a viewer.
 * @param {string} table
 * @param {Status} status
 * @param {() => void} changed is called when a task has started or ended
 * @returns {Actions}
 */
export function actions(table, status, changed) {
  const element = h('div', { class: 'stack', role: 'status' });
  const mayChange = status.actions && !status.viewer;
  /** The tasks seen open or started at this address. The end of any other is in the table's history. */
  const watched = new Set();
  let address = location.hash;
  let open = '';
  let refusal = '';
  let outage = '';
  let timer = 0;
  /** @type {Task[]} */
  let tasks = [];

  function draw() {
    if (address !== location.hash) {
      address = location.hash;
      refusal = '';
      watched.clear();
    }
    for (const task of tasks.filter(isOpen)) {
      watched.add(task.id);
    }
    const shown = tasks.filter((task) => watched.has(task.id));
    redraw(element, [shown, refusal, outage], () => [
      [refusal, outage].map((text) => text && notice('bad', text)),
      shown.map(taskNotice),
    ]);
  }

  async function follow() {
    clearTimeout(timer);
    try {
      ({ tasks } = await get('tasks', { table }));
      outage = '';
    } catch (error) {
      outage = open && cause(error);
    }
    draw();
    const before = open;
    open = tasks
      .filter(isOpen)
      .map(({ id }) => id)
      .join();
    if (before && before !== open) {
      changed();
    }
    if (open) {
      clearTimeout(timer);
      timer = setTimeout(() => element.isConnected && follow(), POLL_MILLIS);
    }
  }

  /** @param {() => Promise<void>} step */
  async function attempt(step) {
    refusal = await step().then(() => '', cause);
    draw();
    element.scrollIntoView({ block: 'nearest' });
  }

  /** @param {string} route @param {Fields} fields */
  const start = (route, fields) =>
    attempt(async () => {
      try {
        const task = /** @type {Task} */ (await post(`api/${route}`, { table, ...fields }));
        watched.clear();
        watched.add(task.id);
        await follow();
      } finally {
        changed();
      }
    });

  return {
    element,
    follow,
    verify: (label, fields) =>
      status.verification && !status.viewer && button(label, () => start('verifications', fields)),
    approve: (proposal, fields) =>
      mayChange &&
      button(
        proposal.repartitions ? 'Repartition…' : 'Approve rewrite…',
        () =>
          confirm(
            {
              title: 'Approve the rewrite',
              verb: 'Rewrite now',
              consent: proposal.repartitions && 'Change the partition spec',
            },
            rewriteRisks(table, proposal),
            () =>
              start(
                'rewrites',
                proposal.repartitions ? { ...fields, repartition: 'true' } : fields,
              ),
          ),
        proposal.repartitions || !proposal.gains ? '' : 'primary',
      ),
    undo: () =>
      mayChange &&
      button('Undo…', () =>
        attempt(async () => {
          const plan = await get('undo', { table });
          if (plan.status !== 'planned') {
            throw new Error(`it cannot be undone now: ${plan.reason}`);
          }
          confirm(
            { title: 'Undo icepilot’s layout', verb: 'Undo now' },
            undoRisks(table, plan),
            () => start('undo', { revision: plan.revision }),
          );
        }),
      ),
  };
}
