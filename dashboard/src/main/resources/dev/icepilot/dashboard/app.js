// Shows the view that the address names, and keeps it fresh.
import { get, isStatus, post } from './api.js';
import { byId, h, redraw } from './dom.js';
import { fleetView } from './fleet.js';
import { ago } from './format.js';
import { badge, button, notice, since } from './parts.js';
import { adjust, current, link, rememberFleet } from './route.js';
import { signIn, signInByLink } from './sign-in.js';
import { cause, empty, failed, loading } from './states.js';
import { TABLE_VIEWS, tableFrame, tableHeading } from './table-frame.js';
import { startTheme } from './theme.js';

/** New data is drawn only after the reader has been idle for this long. */
const STILL_MILLIS = 2000;
const RETRY_MILLIS = 5000;

const main = byId('main');
const heading = h('div', 'stack');
const trouble = h('div', { class: 'stack', role: 'alert' });
const body = h('div', 'stack');

/** @type {Status | undefined} */
let status;
/** @type {{key: string, view?: View, version?: number}} */
let shown = { key: '' };
let request = new AbortController();
let lastTouch = 0;
let signingIn = false;
/** How far the reader had scrolled at each address, for when they come back. @type {Map<string, number>} */
const scrolled = new Map();

const toFleet = () => h('a', { class: 'button', href: link('') }, 'See all tables');

/** @param {string} name @param {string} table @param {URLSearchParams} params */
function drawHeading(name, table, params) {
  const title = TABLE_VIEWS.get(name)?.title;
  document.title = title ? `${table} · ${title} · icepilot` : 'icepilot';
  redraw(heading, location.hash, () =>
    title && table ? tableHeading(name, table, params) : !name && h('h1', '', 'Fleet'),
  );
}

/** @param {boolean} [quietly] for new data, which the reader did not ask for */
async function show(quietly) {
  const { view: name, params } = current();
  const table = params.get('table') ?? '';
  const key = link(name, { table });
  request.abort();
  request = new AbortController();
  const { signal } = request;
  if (!name) {
    rememberFleet();
  }
  drawHeading(name, table, params);
  if (key !== shown.key) {
    shown = { key };
    body.replaceChildren(loading());
    scrollTo(0, 0);
  }
  main.ariaBusy = String(!quietly);
  shown.version = undefined;
  try {
    status ??= await get('status', {}, signal);
    const { version } = status.sink;
    const view =
      shown.view ??
      (name ? table && tableFrame(name, table, status, () => show(true)) : fleetView(status));
    if (view) {
      await view.show(params, signal);
      signal.throwIfAborted();
    }
    if (!shown.view) {
      body.replaceChildren(
        view
          ? view.element
          : empty('There is no such page', 'The link may have been cut short.', toFleet()),
      );
      scrollTo(0, scrolled.get(location.hash || link('')) ?? 0);
    }
    shown = { key, view: view || undefined, version };
    signingIn = false;
    trouble.replaceChildren();
    drawStatus();
  } catch (error) {
    if (isStatus(error, 409) && params.has('layout_id')) {
      // A newer review has replaced the link's layout. Its other parameters describe the nearest one.
      adjust({ layout_id: null });
    } else if (!signal.aborted) {
      showError(error);
    }
  }
  if (!signal.aborted) {
    main.ariaBusy = 'false';
  }
}

/** @param {unknown} error */
function showError(error) {
  trouble.replaceChildren();
  if (isStatus(error, 401)) {
    signingIn = true;
    status = undefined;
    shown = { key: '' };
    redraw(heading, null, () => null);
    body.replaceChildren(signIn(() => show()));
  } else if (shown.view) {
    trouble.append(notice('bad', cause(error), ' What you see may be out of date.'));
  } else {
    shown.version = isStatus(error, 0) ? undefined : status?.sink.version;
    body.replaceChildren(
      isStatus(error, 404)
        ? empty('Nothing to show', cause(error), toFleet())
        : failed(error, () => show()),
    );
  }
}

/** @param {unknown} [error] why there is no newer status */
function drawStatus(error) {
  const written = status?.sink.written;
  const problem = error
    ? `${cause(error)} Trying again.`
    : status?.sink.problem && cause(status.sink.problem);
  redraw(byId('freshness'), [written, status?.masked, status?.token], () => [
    status?.masked && [badge('Values masked', 'plain'), ' '],
    written && ['Updated ', since(written)],
    status?.viewer && [' ', badge('Viewer', 'plain')],
    status?.token && ' ',
    status?.token &&
      button(
        'Sign out',
        () => post('sign-out', {}).then(() => location.reload(), showError),
        'quiet',
      ),
  ]);
  redraw(byId('notices'), [problem], () => problem && notice('warn', problem));
  for (const time of document.querySelectorAll('time.since')) {
    time.textContent = ago(time.getAttribute('datetime') ?? '');
  }
}

const isInUse = () =>
  main.ariaBusy === 'true' ||
  Date.now() - lastTouch < STILL_MILLIS ||
  getSelection()?.type === 'Range' ||
  document.querySelector('dialog[open]') !== null;

async function follow() {
  try {
    if (!signingIn && !document.hidden) {
      status = await get('status');
      drawStatus();
      if (status.sink.version !== shown.version && !isInUse()) {
        await show(true);
      }
    }
  } catch (error) {
    (isStatus(error, 401) ? showError : drawStatus)(error);
  }
  setTimeout(
    follow,
    Math.max(1000, Math.min(status?.refresh_millis ?? RETRY_MILLIS, RETRY_MILLIS)),
  );
}

startTheme();
main.replaceChildren(heading, trouble, body);
byId('skip').addEventListener('click', () => main.focus());
for (const type of ['pointermove', 'pointerdown', 'keydown']) {
  addEventListener(type, () => {
    lastTouch = Date.now();
  });
}
history.scrollRestoration = 'manual';
addEventListener('hashchange', ({ oldURL }) => {
  scrolled.set(new URL(oldURL).hash || link(''), scrollY);
  signInByLink().then(() => show());
  if (document.activeElement === document.body) {
    main.focus({ preventScroll: true });
  }
});
signInByLink()
  .then(() => show())
  .then(follow);
