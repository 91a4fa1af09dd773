// The steps of each task, from the instance's events.

import { byId, make } from './dom.js';

/**
 * @typedef {object} Step
 * @property {number} call
 * @property {string} [task]
 * @property {string} name
 * @property {'running' | 'done' | 'failed'} status
 * @property {string} [target]
 * @property {string} [code]
 * @property {number} [durationMs]
 * @property {{url?: string, changed?: boolean}} [result]
 */

const STEPS_KEPT = 1000;

const list = byId('steps');
/** @type {{step: Step, item: HTMLElement}[]} */
let rows = [];
/** @type {string | undefined} */
let shown;

/** @param {number} ms */
const duration = (ms) => (ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(ms < 10000 ? 1 : 0)} s`);

/** @param {Step} step */
function outcomeOf({ code, result }) {
    if (code) return code.charAt(0) + code.slice(1).toLowerCase().replaceAll('_', ' ');
    return result?.changed === false ? 'Nothing changed' : '';
}

/**
 * @param {HTMLElement} item
 * @param {Step} step
 */
function draw(item, step) {
    item.dataset.state = step.status;
    item.replaceChildren(
        make('b', '', step.name),
        make('time', '', step.status === 'running' ? 'running' : duration(step.durationMs ?? 0)),
        make('p', 'target', step.target ?? ''),
        make('p', 'result', outcomeOf(step)),
    );
}

/** @param {Step} step */
function addStep(step) {
    let row = rows.findLast((each) => each.step.call === step.call && each.step.status === 'running');
    if (!row) {
        rows.push((row = { step, item: make('li', '') }));
        if (step.task === shown) list.append(row.item);
        if (rows.length > STEPS_KEPT) rows.shift()?.item.remove();
    }
    draw(row.item, (row.step = step));
}

/** @param {Step[]} steps each comes twice: running, and ended */
export function addSteps(steps) {
    const following = list.scrollHeight - list.scrollTop - list.clientHeight < 40;
    for (const step of steps) if (step.task !== undefined) addStep(step);
    if (following) list.scrollTop = list.scrollHeight;
}

/** @param {string | undefined} task */
export function showSteps(task) {
    if (task === shown) return;
    shown = task;
    list.replaceChildren(...rows.filter((row) => row.step.task === task).map((row) => row.item));
    list.scrollTop = list.scrollHeight;
}

export function forgetSteps() {
    rows = [];
    list.replaceChildren();
}
