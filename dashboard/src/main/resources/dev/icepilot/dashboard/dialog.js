// Asks before anything changes a table.
import { h } from './dom.js';
import { button } from './parts.js';

/**
 * @param {{title: string, verb: string, consent?: string | false}} words `consent` labels a box that must be ticked
 * @param {Child} content
 * @param {() => void} approved
 */
export function confirm({ title, verb, consent }, content, approved) {
  const start = button(
    verb,
    () => {
      dialog.close();
      approved();
    },
    'primary',
  );
  start.disabled = Boolean(consent);
  const box = h('input', {
    type: 'checkbox',
    name: 'consent',
    change: () => {
      start.disabled = !box.checked;
    },
  });
  const dialog = h(
    'dialog',
    { 'aria-label': title, close: () => dialog.remove() },
    h(
      'div',
      'stack',
      h('h2', { tabindex: -1, autofocus: true }, `${title}?`),
      content,
      consent && h('label', 'row consent', box, consent),
      h(
        'div',
        'row',
        button('Cancel', () => dialog.close()),
        start,
      ),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
}
