// The form in which a layout is picked.
import { h } from './dom.js';
import { bytes } from './format.js';
import { code, field, select } from './parts.js';

/** @type {Record<string, number>} */
const USUAL_WIDTHS = { bucket: 16, truncate: 10 };

/** @param {number} least @param {number} most powers of two @param {number} chosen */
const sizes = (least, most, chosen) =>
  [...new Set([chosen, ...Array.from({ length: most - least + 1 }, (_, i) => 2 ** (least + i))])]
    .sort((a, b) => a - b)
    .map((size) => [`${size}`, bytes(size)]);

/** @param {string} label @param {string} sign @param {() => void} click */
const iconButton = (label, sign, click) =>
  h('button', { type: 'button', class: 'quiet', 'aria-label': label, title: label, click }, sign);

/**
 * A list of columns that can be added to and taken from.
 * @param {string} name
 * @param {string} legend
 * @param {string[]} items
 * @param {Key[]} addable
 * @param {{change(items: string[]): void, make?(key: Key): string, draw?(item: string, i: number): Child}} how
 */
function picks(name, legend, items, addable, { change, make = (key) => key.name, draw = code }) {
  const add = select(
    name,
    [
      ['', 'Add a column…'],
      ...addable.map((key, i) => [`${i}`, key.filtered ? `${key.name} (filtered on)` : key.name]),
    ],
    '',
    (i) => change([...items, make(addable[Number(i)])]),
  );
  add.ariaLabel = `${legend}: add a column`;
  add.addEventListener('keydown', (event) => {
    // On a closed list, an arrow key would add the first column at once.
    if (
      event.key === 'ArrowDown' &&
      !event.altKey &&
      'showPicker' in add &&
      !(CSS.supports('selector(:open)') && add.matches(':open'))
    ) {
      event.preventDefault();
      add.showPicker();
    }
  });
  return h(
    'fieldset',
    '',
    h('legend', '', legend),
    h(
      'div',
      'picks',
      items.map((item, i) =>
        h(
          'div',
          'pick',
          draw(item, i),
          iconButton(`Remove ${item} from ${legend.toLowerCase()}`, '✕', () => {
            add.focus();
            change(items.toSpliced(i, 1));
          }),
        ),
      ),
      add,
    ),
  );
}

/** @param {string} transform @param {string} column */
const partition = (transform, column) =>
  `${transform}${transform in USUAL_WIDTHS ? `[${USUAL_WIDTHS[transform]}]` : ''}:${column}`;

/** @param {string} item @param {number} i @param {Key[]} keys @param {(item: string) => void} change */
function partitionRow(item, i, keys, change) {
  const [, kind = '', width, column = item] = /^(\w+)(?:\[(\d+)])?:(.*)$/s.exec(item) ?? [];
  const kinds = keys.find((key) => key.name === column)?.transforms ?? [kind];
  const transform = select(
    `transform-${i}`,
    kinds.map((one) => [one]),
    kind,
    (next) => change(partition(next, column)),
  );
  transform.ariaLabel = `Transform of ${column}`;
  const number = h('input', {
    type: 'number',
    min: 1,
    value: width,
    'aria-label': `Width for ${column}`,
    change: () => {
      // An empty or impossible width goes back to the last good one.
      if (/^[1-9]\d{0,8}$/.test(number.value)) {
        change(`${kind}[${number.value}]:${column}`);
      } else {
        number.value = width;
      }
    },
  });
  return [code(column), transform, width && number];
}

/**
 * @param {{columns: Key[], orders: string[][]}} study
 * @param {Choice} choice
 * @param {(changes: Partial<Choice>) => void} change
 */
export function layoutForm({ columns: all, orders }, choice, change) {
  const keys = all.toSorted((a, b) => Number(b.filtered) - Number(a.filtered));
  const { partitions, leading_keys: leading, order, columns, blooms } = choice;
  const ordered = keys
    .map((key) => ({ ...key, transforms: key.transforms.filter((kind) => kind !== 'bucket') }))
    .filter((key) => key.transforms.length);
  return [
    picks(
      'partitions',
      'Partition by',
      partitions,
      keys.filter((key) => key.transforms.length),
      {
        change: (next) => change({ partitions: next }),
        make: (key) =>
          partition(
            ['month', 'bucket'].find((kind) => key.transforms.includes(kind)) ?? key.transforms[0],
            key.name,
          ),
        draw: (item, i) =>
          partitionRow(item, i, keys, (next) => change({ partitions: partitions.with(i, next) })),
      },
    ),
    picks('leading_keys', 'Cut files by', leading, ordered, {
      change: (next) => change({ leading_keys: next }),
      make: (key) =>
        partition(key.transforms.includes('month') ? 'month' : key.transforms[0], key.name),
      draw: (item, i) =>
        partitionRow(item, partitions.length + i, ordered, (next) =>
          change({ leading_keys: leading.with(i, next) }),
        ),
    }),
    field(
      'Order',
      select('order', orders, order, (next) =>
        change({ order: next, columns: next === 'none' ? [] : columns }),
      ),
    ),
    picks(
      'columns',
      'Order columns',
      columns,
      keys.filter((key) => !columns.includes(key.name)),
      {
        change: (next) =>
          change({
            columns: next,
            order: !next.length ? 'none' : order === 'none' ? 'linear' : order,
          }),
        draw: (item, i) => [
          code(item),
          i > 0 &&
            iconButton(`Move ${item} up`, '↑', () =>
              change({ columns: columns.toSpliced(i - 1, 2, item, columns[i - 1]) }),
            ),
        ],
      },
    ),
    h(
      'div',
      'pair',
      field(
        'File size',
        select('file_bytes', sizes(20, 30, choice.file_bytes), `${choice.file_bytes}`, (size) =>
          change({ file_bytes: Number(size) }),
        ),
      ),
      field(
        'Row-group size',
        select(
          'row_group_bytes',
          sizes(16, 29, choice.row_group_bytes),
          `${choice.row_group_bytes}`,
          (size) => change({ row_group_bytes: Number(size) }),
        ),
      ),
    ),
    picks(
      'blooms',
      'Bloom filters',
      blooms,
      keys.filter((key) => key.bloom && !blooms.includes(key.name)),
      { change: (next) => change({ blooms: next }) },
    ),
  ];
}
