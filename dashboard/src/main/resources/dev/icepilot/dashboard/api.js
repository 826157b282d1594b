// Calls the server.
import { query } from './route.js';

export class ApiError extends Error {
  /** @param {number} status 0 if there was no answer @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {string} path @param {RequestInit} request */
async function call(path, request) {
  const response = await fetch(path, request).catch((error) => {
    throw request.signal?.aborted
      ? error
      : new ApiError(0, 'the dashboard does not answer; check that it is still running');
  });
  if (!response.ok) {
    const body = await response.json().catch(() => ({}));
    throw new ApiError(
      response.status,
      body.error ?? `the server answered with status ${response.status}`,
    );
  }
  return response.status === 204 ? null : response.json();
}

/**
 * @typedef {{status: Status, fleet: Fleet, table: TablePage, timeline: Timeline, 'row-groups': Drawing, 'what-if': Outcome, tasks: {tasks: Task[]}, state: Overview, undo: UndoPlan}} Answers
 */

/**
 * @template {keyof Answers} R
 * @param {R} route
 * @param {Fields | URLSearchParams} [fields]
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answers[R]>}
 */
export const get = (route, fields = {}, signal) => call(`api/${route}${query(fields)}`, { signal });

/** @param {string} path @param {Fields} fields @returns {Promise<unknown>} */
export const post = (path, fields) =>
  call(path, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify(fields),
  });

/** @param {unknown} error @param {number} status */
export const isStatus = (error, status) => error instanceof ApiError && error.status === status;
