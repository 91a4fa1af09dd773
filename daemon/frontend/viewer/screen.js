// The live picture, and the mouse and keys that go back to it.

import { byId } from './dom.js';

/** @typedef {{jpeg: string, width: number, height: number}} Picture */
/** @typedef {{kind: string} & Record<string, unknown>} Deed */

const MODIFIERS = ['Alt', 'Control', 'Meta', 'Shift'];
const NAMED_KEYS = /^(Enter|Tab|Escape|Backspace|Delete|Insert|Home|End|Page(Up|Down)|Arrow\w+|F([1-9]|1[0-2]))$/;
const LINE_HEIGHT = 40;

const picture = byId('picture', HTMLImageElement);
/** A real field, because pasting and input methods need one. */
const keyboard = byId('keyboard', HTMLTextAreaElement);
let size = { width: 1, height: 1 };

/** @param {Picture} next */
export async function showPicture(next) {
    picture.src = `data:image/jpeg;base64,${next.jpeg}`;
    await picture.decode().catch(() => {});
    size = next;
    picture.hidden = !picture.hasAttribute('src');
}

export function clearPicture() {
    picture.hidden = true;
    picture.removeAttribute('src');
}

/**
 * In the tab's own pixels. The picture is scaled to fit, and centred.
 * @param {MouseEvent} event
 */
function pointOf(event) {
    const box = picture.getBoundingClientRect();
    const scale = Math.min(box.width / size.width, box.height / size.height);
    /** @type {(offset: number, length: number) => number} */
    const place = (offset, length) => Math.max(0, Math.min(length - 1, Math.round(offset / scale + length / 2)));
    return {
        x: place(event.clientX - box.left - box.width / 2, size.width),
        y: place(event.clientY - box.top - box.height / 2, size.height),
        modifiers: MODIFIERS.filter((name) => event.getModifierState(name)),
    };
}

/**
 * Null for what is better left to the field: pasting, dead keys and input methods.
 * @param {KeyboardEvent} event
 */
function chordOf(event) {
    const printable = [...event.key].length === 1;
    if (event.isComposing || !(printable || NAMED_KEYS.test(event.key))) return null;
    // Such a character already is what AltGr, or a Mac's Option, makes of the key.
    if (printable && (event.getModifierState('AltGraph') || (event.altKey && event.key > '~'))) return event.key;

    // The tab is on Linux, where Control does what a Mac's Command does.
    const control = event.ctrlKey || event.metaKey;
    if ((control && event.key.toLowerCase() === 'v') || (event.shiftKey && event.key === 'Insert')) return null;
    const shift = event.shiftKey && (!printable || control || event.altKey);
    return [event.altKey && 'Alt', control && 'Control', shift && 'Shift', event.key].filter(Boolean).join('+');
}

/** @param {(deed: Deed) => void} act */
function forwardMouse(act) {
    /** @type {Set<number>} */
    const held = new Set();
    /** @type {(kind: string, event: MouseEvent) => void} */
    const button = (kind, event) => act({ kind, ...pointOf(event), button: event.button, clicks: event.detail || 1 });

    picture.addEventListener('mousedown', (event) => {
        if (keyboard.disabled || event.button > 2) return;
        event.preventDefault();
        keyboard.focus({ preventScroll: true });
        held.add(event.button);
        button('down', event);
    });
    // On the window, since a drag may leave the picture.
    addEventListener('mouseup', (event) => held.delete(event.button) && button('up', event));
    addEventListener('mousemove', (event) => {
        if (event.target === picture || held.size > 0) act({ kind: 'move', ...pointOf(event) });
    });
    picture.addEventListener('contextmenu', (event) => keyboard.disabled || event.preventDefault());
    picture.addEventListener('wheel', (event) => {
        if (keyboard.disabled) return;
        event.preventDefault();
        const unit = [1, LINE_HEIGHT, size.height][event.deltaMode];
        act({ kind: 'wheel', ...pointOf(event), deltaX: event.deltaX * unit, deltaY: event.deltaY * unit });
    });
}

/**
 * @param {(deed: Deed) => void} act
 * @param {() => void} leave
 */
function forwardKeys(act, leave) {
    const flush = () => {
        if (keyboard.value) act({ kind: 'insert', text: keyboard.value });
        keyboard.value = '';
    };

    keyboard.addEventListener('keydown', (event) => {
        const key = chordOf(event);
        if (!key) return;
        event.preventDefault();
        if (key === 'Shift+Escape') leave();
        else act({ kind: 'press', key });
    });
    keyboard.addEventListener('input', (event) => /** @type {InputEvent} */ (event).isComposing || flush());
    keyboard.addEventListener('compositionend', flush);
}

/**
 * @param {(deed: Deed) => void} act
 * @param {() => void} leave moves the focus out of the picture, which keeps Tab for itself
 */
export function forwardInput(act, leave) {
    forwardMouse(act);
    forwardKeys(act, leave);
}
