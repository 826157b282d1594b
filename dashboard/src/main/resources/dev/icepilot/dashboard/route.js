// A view's whole state is in the address, after the #, so every view can be shared.

/** @param {Fields | URLSearchParams} fields */
export function query(fields) {
  const pairs =
    fields instanceof URLSearchParams
      ? [...fields]
      : Object.entries(fields).flatMap(([name, value]) =>
          [value ?? []].flat().map((one) => [name, String(one)]),
        );
  const text = new URLSearchParams(pairs.filter(([, value]) => value !== '')).toString();
  return text && `?${text}`;
}

/** @param {string} view @param {Fields | URLSearchParams} [fields] */
export const link = (view, fields = {}) => `#/${view}${query(fields)}`;

export function current() {
  const [view, ...rest] = location.hash.replace(/^#\/?/, '').split('?');
  return { view, params: new URLSearchParams(rest.join('?')) };
}

/** The link to this view with some parameters changed. @param {Fields} changes */
export function changed(changes) {
  const { view, params } = current();
  return link(view, {
    ...Object.fromEntries([...params.keys()].map((name) => [name, params.getAll(name)])),
    ...changes,
  });
}

/** Changes parameters without a step in the browser's history. @param {Fields} changes */
export function adjust(changes) {
  location.replace(changed(changes));
}

let fleet = '';

/** Remembers the fleet's search, order and page. */
export function rememberFleet() {
  fleet = location.hash;
}

export const lastFleet = () => fleet || link('');
