import { post } from './api.js';
import { h } from './dom.js';
import { field } from './parts.js';
import { cause, empty } from './states.js';

/** Signs in with the token of a link that the dashboard printed, and takes it out of the address. */
export async function signInByLink() {
  const token = /^#token=(\w+)$/.exec(location.hash)?.[1];
  if (token) {
    history.replaceState(null, '', '#/');
    // A stale link from an earlier run falls back to the sign-in form.
    await post('session', { token }).catch(() => {});
  }
}

/** @param {() => void} done */
export function signIn(done) {
  const token = h('input', {
    type: 'password',
    name: 'token',
    required: true,
    autofocus: true,
    autocomplete: 'current-password',
  });
  const problem = h('div', { class: 'toned bad', role: 'alert' });
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    post('session', { token: token.value }).then(done, (error) =>
      problem.replaceChildren(cause(error)),
    );
  };
  return empty(
    'Sign in',
    'This dashboard needs a token: one that its operator has given you, or else the one in the link that it printed when it started.',
    h(
      'form',
      { class: 'stack', submit },
      field('Token', token),
      h('button', 'primary', 'Sign in'),
      problem,
    ),
  );
}
