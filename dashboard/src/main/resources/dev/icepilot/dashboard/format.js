// Amounts in words, as the commands print them.

const UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];
/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const SPANS = [
  ['day', 86400],
  ['hour', 3600],
  ['minute', 60],
];

export const NONE = '–';

/** @param {number} value */
export const whole = (value) => Math.round(value).toLocaleString('en');

/** @param {number} value @param {string} noun */
export const count = (value, noun) => `${whole(value)} ${noun}${value === 1 ? '' : 's'}`;

/** @param {number | undefined} share */
export function percent(share) {
  if (share === undefined) {
    return NONE;
  }
  return share > 0 && share < 0.0005 ? '<0.1%' : `${Number((100 * share).toFixed(1))}%`;
}

/** @param {number | undefined} value */
export function bytes(value) {
  if (value === undefined) {
    return NONE;
  }
  const power = Math.min(
    UNITS.length - 1,
    Math.floor(Math.log2(Math.max(1, Math.abs(value))) / 10),
  );
  return `${Number((value / 1024 ** power).toFixed(power ? 1 : 0))} ${UNITS[power]}`;
}

/** @param {number | undefined} value */
export function days(value) {
  if (value === undefined) {
    return NONE;
  }
  const minutes = 24 * 60 * value;
  if (minutes < 120) {
    return minutes < 1 ? 'under a minute' : count(Math.round(minutes), 'minute');
  }
  return value < 2 ? count(Math.round(24 * value), 'hour') : count(Math.round(value), 'day');
}

/** @param {number} gain the part of the cost that is saved */
export const saving = (gain) =>
  Math.abs(gain) < 0.0005 ? 'the same' : `${percent(Math.abs(gain))} ${gain > 0 ? 'less' : 'more'}`;

/** In UTC, as in the server's sentences and the commands. @param {string | number} time */
export const moment = (time) =>
  new Date(time).toLocaleString('en-GB', {
    dateStyle: 'medium',
    timeStyle: 'long',
    timeZone: 'UTC',
  });

/** @param {string} time */
export function ago(time) {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  const unit = SPANS.find(([, length]) => Math.abs(seconds) >= length);
  return unit
    ? new Intl.RelativeTimeFormat('en').format(-Math.trunc(seconds / unit[1]), unit[0])
    : 'just now';
}

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} text */
export const sentence = (text) => capital(text) + (/[.!?]$/.test(text) ? '' : '.');

/** @param {number | undefined} seconds */
export function taskTime(seconds) {
  if (seconds === undefined) {
    return NONE;
  }
  if (seconds < 0.9995) {
    return seconds > 0 && seconds < 0.001 ? 'under 1 ms' : `${Math.round(1000 * seconds)} ms`;
  }
  return seconds < 120 ? `${seconds.toFixed(seconds < 9.95 ? 1 : 0)} s` : days(seconds / 86400);
}

/** A length of log. @param {number} seconds */
export const span = (seconds) =>
  seconds < 120 ? count(Math.round(seconds), 'second') : days(seconds / 86400);

/** @param {number | undefined} amount @param {string} currency */
export function money(amount, currency) {
  if (amount === undefined) {
    return NONE;
  }
  const size = Math.abs(amount);
  const decimals = size < 100 ? 2 : 0;
  const digits = (size > 0 ? Math.max(size, 0.01) : 0).toLocaleString('en', {
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
  });
  const text = currency === 'USD' ? `$${digits}` : `${digits} ${currency}`;
  return size > 0 && size < 0.005 ? `under ${text}` : `${amount < 0 ? '-' : ''}${text}`;
}

/** Its task time or, in advice of release 0.1.0, its bytes. @param {Reading} reading */
export const scanCost = ({ cost_bytes, scan_seconds }) =>
  scan_seconds === undefined ? bytes(cost_bytes) : taskTime(scan_seconds);

/**
 * The share of a scan's cost that a layout would save.
 *
 * @param {{cost_bytes: number}} current
 * @param {{cost_bytes: number}} predicted
 */
export const costGain = (current, predicted) =>
  1 - predicted.cost_bytes / Math.max(1, current.cost_bytes);
