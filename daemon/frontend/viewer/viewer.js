// The connection, and what the person's choices send over it. daemon/task/viewer.h lists the messages.

import { byId, setText } from './dom.js';
import { clearPicture, forwardInput, showPicture } from './screen.js';
import { drawNotice, drawTask, drawTasks, isMine } from './stage.js';
import { addSteps, forgetSteps, showSteps } from './timeline.js';

/** @typedef {import('./stage.js').State} State */
/** @typedef {import('./stage.js').Task} Task */

const RECONNECT_MS = 2000;

/** @type {WebSocket | undefined} */
let socket;
/** @type {State} */
let state = { status: '', tasks: [] };
/** @type {{task?: string, tab?: string}} Without a tab, the view follows the agent. */
let wanted = {};

const watchedTask = () => state.tasks.find((task) => task.id === wanted.task);

/** @param {object} message */
function send(message) {
    if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

/** @param {typeof wanted} choice */
function watch(choice) {
    wanted = choice;
    send({ type: 'watch', ...(document.hidden ? {} : choice) });
}

/** @param {import('./screen.js').Deed} deed */
function act(deed) {
    if (watchedTask()?.state !== 'yours' || state.task !== wanted.task) return;
    if (deed.kind !== 'move' && deed.kind !== 'up') setText(byId('problem'), '');
    send({ type: 'deed', task: state.task, tab: state.tab, ...deed });
}

/**
 * A person goes along with a popup that they open, and the view returns to the agent with the control.
 * @param {Task} before
 * @param {Task} task
 */
function followTabs(before, task) {
    const popup = task.tabs.findLast((tab) => !before.tabs.some(({ id }) => id === tab.id));
    if (isMine(task) && popup) watch({ task: task.id, tab: popup.id });
    else if (isMine(before) && !isMine(task)) watch({ task: task.id });
}

/** @param {State} next */
function update(next) {
    const before = watchedTask();
    const sameTask = next.task !== undefined && next.task === state.task;
    if (!sameTask || next.tab !== state.tab) clearPicture();
    state = next;

    const task = watchedTask() ?? state.tasks.find((each) => each.handoff) ?? state.tasks.at(0);
    if (task?.id !== wanted.task) watch({ task: task?.id });
    else if (before && task && sameTask) followTabs(before, task);

    setText(byId('status'), state.status);
    if (state.problem || !isMine(task)) setText(byId('problem'), state.problem ?? '');
    showSteps(task?.id);
    drawTasks(state.tasks, task);
    if (!task) drawNotice('No task is open', 'It appears here as soon as an agent starts one.', 'open example.org');
    else if (task.id === state.task) drawTask(task, state.tab);
}

/** @param {MessageEvent<string>} event */
async function receive({ data }) {
    const message = JSON.parse(data);
    if (message.type === 'state') update(message);
    else if (message.type === 'steps') addSteps(message.steps);
    else if (message.type === 'picture') {
        await showPicture(message.picture);
        send({ type: 'seen' });
    }
}

/** @param {string} text */
function showDisconnected(text) {
    state = { status: 'Not connected', tasks: [] };
    setText(byId('status'), state.status);
    forgetSteps();
    drawTasks([], undefined);
    drawNotice('Not connected', text, `--port ${location.port} view`);
}

function connect() {
    const token = sessionStorage.getItem('token');
    if (!token) return showDisconnected('A link to this page works once, within ten minutes. Get a new one:');

    const own = (socket = new WebSocket(`ws://${location.host}/viewer`, ['browseruse', `bearer.${token}`]));
    own.onopen = () => watch(wanted);
    own.onmessage = receive;
    own.onclose = () => {
        showDisconnected('The instance has stopped, or cannot be reached. After a restart, get a new link:');
        setTimeout(() => socket === own && connect(), RECONNECT_MS);
    };
}

/** @param {string} ticket */
const redeem = async (ticket) => (await fetch(`/ticket/${encodeURIComponent(ticket)}`)).json();

/** Trades the ticket in the address for the token, which stays in this tab. */
async function enter() {
    const ticket = location.hash.slice(1);
    history.replaceState(null, '', '/');
    const { token, task } = ticket ? await redeem(ticket).catch(() => ({})) : {};
    if (token) {
        sessionStorage.setItem('token', token);
        watch({ task });
    }
    if (!socket || socket.readyState > WebSocket.OPEN) connect();
}

/**
 * @param {string} list
 * @param {(id: string) => void} choose
 */
function onChoice(list, choose) {
    byId(list).onclick = ({ target }) => {
        const item = target instanceof Element && target.closest('[data-id]');
        if (item) choose(item.getAttribute('data-id') ?? '');
    };
}

/** @param {boolean} done */
function answerHandoff(done) {
    send({ type: 'answer', task: wanted.task, handoff: watchedTask()?.handoff?.number, done });
}

/** @param {boolean} accept */
function answerDialog(accept) {
    const field = byId('dialog-text', HTMLInputElement);
    act({ kind: 'dialog', accept, text: field.hidden ? undefined : field.value });
    byId('keyboard').focus();
}

onChoice('tasks', (task) => watch({ task }));
onChoice('tabs', (id) => {
    const current = watchedTask()?.tabs.find((tab) => tab.current);
    watch({ task: wanted.task, tab: id === current?.id ? undefined : id });
});
byId('control').onclick = () => send({ type: isMine(watchedTask()) ? 'give' : 'take', task: wanted.task });
byId('done').onclick = () => answerHandoff(true);
byId('decline').onclick = () => answerHandoff(false);
byId('dismiss').onclick = () => answerDialog(false);
byId('dialog').onsubmit = (event) => {
    event.preventDefault();
    answerDialog(true);
};
byId('toolbar').onsubmit = (event) => {
    event.preventDefault();
    const url = byId('address', HTMLInputElement).value.trim();
    act({ kind: 'navigate', url: /^[a-z]+:(?!\d)/i.test(url) ? url : `https://${url}` });
    byId('keyboard').focus();
};
for (const button of byId('toolbar').querySelectorAll('button'))
    button.onclick = () => act({ kind: button.dataset.kind ?? '' });
forwardInput(act, () => byId('control').focus());

document.addEventListener('visibilitychange', () => watch(wanted));
addEventListener('pagehide', () => socket?.close());
addEventListener('hashchange', enter);
enter();
