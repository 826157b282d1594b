import { post } from './api.js';
import { h } from './dom.js';
import { field } from './parts.js';
import { cause, empty } from './states.js';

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
    'This dashboard needs its token, which the operator has set as dashboard.token.',
    h(
      'form',
      { class: 'stack', submit },
      field('Token', token),
      h('button', 'primary', 'Sign in'),
      problem,
    ),
  );
}
