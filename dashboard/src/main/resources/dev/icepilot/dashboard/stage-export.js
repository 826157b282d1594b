import { h } from './dom.js';
import { capital, sentence } from './format.js';
import { badge, button, folded, notice } from './parts.js';
import { empty } from './states.js';

const COPIED_MILLIS = 2000;

/** @param {HTMLElement} source */
function copyButton(source) {
  const copy = button('Copy', async () => {
    try {
      await navigator.clipboard.writeText(source.textContent ?? '');
      copy.textContent = 'Copied';
    } catch {
      // Over plain HTTP to another machine, a page has no clipboard.
      getSelection()?.selectAllChildren(source);
      copy.textContent = document.execCommand('copy') ? 'Copied' : 'Selected; copy it now';
    }
    setTimeout(() => copy.replaceChildren('Copy'), COPIED_MILLIS);
  });
  copy.ariaLive = 'polite';
  return copy;
}

/** @param {Script[]} exports */
export const scripts = (exports) =>
  h(
    'div',
    'halves',
    exports.map(({ platform, buildable, text, warning }) => {
      const source = h('pre', '', text);
      return h(
        'section',
        'card',
        h(
          'div',
          'row spread',
          h('h3', '', capital(platform)),
          !buildable
            ? badge('Cannot build this layout', 'plain')
            : warning
              ? badge('Not the advised layout', 'warn')
              : copyButton(source),
        ),
        warning
          ? [
              notice('warn', sentence(warning)),
              folded('Show that script', h('div', '', copyButton(source)), source),
            ]
          : source,
      );
    }),
  );

/** @param {TablePage} page */
export function exportStage({ recommendation: advice, exports, state }) {
  if (state?.outdated) {
    return empty(
      'There is nothing to export',
      'The table has changed since this advice, so its scripts no longer fit.',
    );
  }
  return advice.action === 'rewrite'
    ? scripts(exports)
    : empty('There is nothing to export', [
        'The advice is to keep the layout. ',
        sentence(advice.reason),
      ]);
}
