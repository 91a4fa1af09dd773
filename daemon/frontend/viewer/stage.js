// Draws the daemon's state: the list of tasks, and the one that is watched.

import { byId, make, setText, syncList } from './dom.js';

/** @typedef {{type: string, message: string, defaultText?: string}} Dialog */
/** @typedef {{id: string, url: string, title: string, current: boolean, crashed: boolean, dialog?: Dialog}} Tab */
/** @typedef {{number: number, message: string}} Handoff */
/** @typedef {{id: string, state: keyof typeof STATES, tabs: Tab[], handoff?: Handoff}} Task */
/** @typedef {{status: string, tasks: Task[], task?: string, tab?: string, problem?: string}} State */

const STATES = {
    starting: 'Starting',
    idle: 'Idle',
    busy: 'Working',
    asking: 'Needs you',
    yielding: 'Stopping the agent',
    yours: 'You are in control',
    theirs: 'Taken over elsewhere',
    gone: 'Browser gone',
};

const address = byId('address', HTMLInputElement);
const keyboard = byId('keyboard', HTMLTextAreaElement);
const control = byId('control', HTMLButtonElement);

/** @param {Task | undefined} task */
export const isMine = (task) => task?.state === 'yours' || task?.state === 'yielding';

/** @param {Tab | undefined} tab */
const nameOf = (tab) => tab?.title || tab?.url || 'about:blank';

/**
 * @param {HTMLElement} badge
 * @param {Task} task
 */
function drawState(badge, task) {
    badge.dataset.state = task.state;
    setText(badge, STATES[task.state]);
}

/**
 * @param {Task[]} tasks
 * @param {Task | undefined} watched
 */
export function drawTasks(tasks, watched) {
    const create = (/** @type {Task} */ task) =>
        make('li', '', make('button', '', make('b', 'line', task.id), make('small', 'line'), make('span', 'state')));

    syncList(byId('tasks'), tasks, create, (item, task) => {
        const [button] = item.children;
        button.setAttribute('aria-current', String(task === watched));
        setText(button.children[1], nameOf(task.tabs.find((tab) => tab.current)));
        drawState(/** @type {HTMLElement} */ (button.children[2]), task);
    });
    document.title = tasks.some((task) => task.handoff) ? 'Needs you · browseruse' : 'browseruse';
}

/**
 * @param {Dialog | undefined} dialog
 * @param {boolean} driving
 */
function drawDialog(dialog, driving) {
    const form = byId('dialog', HTMLFormElement);
    const text = byId('dialog-text', HTMLInputElement);
    const [fields] = form.getElementsByTagName('fieldset');
    const answerable = !form.hidden && !fields.disabled;

    form.hidden = !dialog;
    fields.disabled = !driving;
    if (!dialog) return;
    setText(byId('dialog-message'), dialog.type === 'beforeunload' ? 'Leave this page?' : dialog.message);
    text.hidden = dialog.type !== 'prompt';
    byId('dismiss').hidden = dialog.type === 'alert';
    if (answerable) return;
    text.value = dialog.defaultText ?? '';
    if (driving) (text.hidden ? byId('accept') : text).focus();
}

/**
 * @param {Task} task
 * @param {Tab | undefined} shown
 */
function drawWindow(task, shown) {
    const driving = task.state === 'yours';
    const begins = driving && keyboard.disabled;

    syncList(
        byId('tabs'),
        task.tabs,
        () => make('button', 'line'),
        (button, tab) => {
            button.setAttribute('aria-pressed', String(tab === shown));
            setText(button, nameOf(tab));
        },
    );
    byId('window').classList.toggle('yours', driving);
    for (const button of byId('toolbar').querySelectorAll('button')) button.disabled = !driving;
    address.readOnly = keyboard.disabled = !driving;
    if (!driving || document.activeElement !== address) address.value = shown?.url ?? '';
    if (begins) keyboard.focus({ preventScroll: true });
    setText(byId('veil'), !shown ? 'The task has no tab.' : shown.crashed ? 'The page has crashed.' : '');
    drawDialog(shown?.dialog, driving);
}

/**
 * @param {Task} task
 * @param {string | undefined} tabId
 */
export function drawTask(task, tabId) {
    const shown = task.tabs.find((tab) => tab.id === tabId);

    byId('empty').hidden = true;
    byId('bar').hidden = byId('window').hidden = false;
    setText(byId('task-name'), task.id);
    drawState(byId('task-state'), task);
    setText(control, isMine(task) ? 'Hand back' : 'Take over');
    control.disabled = task.state === 'starting' || task.state === 'gone';
    control.classList.toggle('primary', !(task.handoff && isMine(task)));

    byId('handoff').hidden = !task.handoff;
    byId('done').classList.toggle('primary', isMine(task));
    setText(byId('handoff-message'), task.handoff?.message ?? '');
    setText(
        byId('hint'),
        isMine(task)
            ? 'Your mouse and keys go to the tab, and the agent waits. Shift+Esc moves the keyboard out of it.'
            : 'You are watching. Take over to use the mouse and keyboard.',
    );
    drawWindow(task, shown);
}

/**
 * In place of a task.
 * @param {string} title
 * @param {string} text
 * @param {string} verb of browserusectl, that helps
 */
export function drawNotice(title, text, verb) {
    byId('empty').hidden = false;
    byId('bar').hidden = byId('window').hidden = byId('handoff').hidden = keyboard.disabled = true;
    setText(byId('hint'), '');
    setText(byId('empty-title'), title);
    setText(byId('empty-text'), text);
    setText(byId('empty-command'), `browserusectl ${verb}`);
}
