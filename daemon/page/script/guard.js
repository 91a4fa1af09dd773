// The page can change between a hit test and the press. So the press itself is checked, by listeners that run before
// any of the page's, and swallowed if it would land on anything but the element that was meant.

/**
 * @typedef {object} Verdict
 * @property {string} outcome "landed"; "missed" or "changed" if the page saw nothing; "slipped" if the element moved
 *     away under the held button; "partial" if only the first click of two landed; "none" if no press came
 * @property {Cover} [cover]
 */

const GUARDED_EVENTS = [
    'pointermove',
    'pointerdown',
    'mousedown',
    'pointerup',
    'mouseup',
    'click',
    'auxclick',
    'dblclick',
    'contextmenu',
    'beforeinput',
    'keydown',
    'keyup',
];

/**
 * What each element was when the daemon last accepted it.
 * @type {WeakMap<Element, {parts: string[], ticking: boolean[], refused: boolean}>}
 */
const acceptances = new WeakMap();

/** @param {ReturnType<typeof identityOf>} identity */
const partsOf = ({ role, name, url, surroundings }) => [role, name, url, ...surroundings.split(/[\r\f]/)];

/**
 * A counter may tick faster than a press arrives. If the daemon tries again after a refusal, it has judged that what
 * changed only ticks, and the digits of those parts are let pass.
 * @param {Element} element
 */
function accept(element) {
    const identity = identityOf(element);
    const parts = partsOf(identity);
    const last = acceptances.get(element);
    const ticking = last?.refused ? parts.map((part, i) => last.ticking[i] || part !== last.parts[i]) : [];
    acceptances.set(element, { parts, ticking, refused: false });
    return identity;
}

/** @param {Element} element */
function isAsAccepted(element) {
    const last = acceptances.get(element);
    if (!last) return false;
    const gist = (/** @type {string[]} */ parts) =>
        parts.map((part, i) => (last.ticking[i] ? part.replace(/\d+/g, '0') : part)).join('\r');
    last.refused = gist(partsOf(identityOf(element))) !== gist(last.parts);
    return !last.refused;
}

/** Gives the daemon the verdict that it has asked for. Only the first counts. @type {(verdict: Verdict) => void} */
let decide = () => {};

/** It is asked for before a guard is armed. @returns {Promise<Verdict>} */
const nextVerdict = () => new Promise((resolve) => (decide = resolve));

class Guard {
    /** @type {Guard | null} */
    static current = null;

    swallowing = false;
    /** Whether the latest move ended on the target. */
    hovered = false;
    /** @type {Element | null} */
    underPointer = null;
    /** @type {DOMRect | null} */
    boxAtPress = null;
    landed = 0;

    /**
     * @param {Element | null} target null in a frame that no press is meant for
     * @param {number} receiver the target, or a control that fills it; 0 for any in it
     * @param {number} clicks 0 for a press that is held
     * @param {boolean} resumed the page has already seen the button go down
     */
    constructor(target, receiver, clicks, resumed) {
        this.target = target;
        this.receiver = receiver;
        this.clicks = clicks;
        this.resumed = resumed;
    }

    /** @param {MouseEvent} event */
    isOnTarget(event) {
        const first = event.composedPath()[0];
        this.underPointer = first instanceof Element ? elementAt(event.clientX, event.clientY, first) : null;
        return this.accepts(this.underPointer);
    }

    /** @param {Element | null} hit */
    accepts(hit) {
        const receiver = this.target && receiverOf(this.target, hit);
        return (
            receiver !== null && (receiver === this.target || !this.receiver || receiver === elementOf(this.receiver))
        );
    }

    /** @param {string} outcome */
    refuse(outcome) {
        this.swallowing = true;
        decide({ outcome, cover: coverOf(this.underPointer, this.target) });
    }

    /** @param {MouseEvent} event */
    onDown(event) {
        const onTarget = this.isOnTarget(event);
        if (!this.target) return this.refuse('missed');
        if (this.landed > 0) {
            const redrawn =
                !isConnected(this.target) &&
                this.underPointer &&
                textOf(this.target) ===
                    textOf(
                        closest(this.underPointer, (each) => tagOf(each) === tagOf(this.target ?? each)) ?? document,
                    );
            return onTarget || redrawn ? undefined : this.refuse('partial');
        }
        if (!onTarget) return this.refuse('missed');
        if (!this.resumed && (isDisabled(this.target) || !isAsAccepted(this.target))) return this.refuse('changed');
        this.boxAtPress = boxOf(this.target);
        if (this.clicks === 0) this.finish();
    }

    /** Something that opens over the element when it is pressed gets the release, as it would from a person. @param {MouseEvent} event */
    onUp(event) {
        if (!this.target || !this.boxAtPress) return;
        const slipped =
            !this.isOnTarget(event) &&
            isConnected(this.target) &&
            isRendered(this.target) &&
            hasMoved(this.target, this.boxAtPress) &&
            !fragmentBoxes(this.target).some((box) => boxHas(box, [event.clientX, event.clientY]));
        if (slipped && this.landed === 0 && !hasCapture(event)) return this.refuse('slipped');
        this.resumed = false;
        if (++this.landed >= this.clicks) this.finish();
    }

    finish() {
        decide({ outcome: 'landed' });
        Guard.current = null;
    }

    /** @param {Event} event */
    onEvent(event) {
        if (!(event instanceof MouseEvent)) return;
        if (event.type === 'pointermove') {
            this.hovered = this.isOnTarget(event);
            return;
        }
        if (!this.swallowing && event.type === 'pointerdown') this.onDown(event);
        if (!this.swallowing && event.type === 'pointerup') this.onUp(event);

        if (this.swallowing || (this.resumed && event.type.endsWith('down'))) event.stopImmediatePropagation();
        // Cancelling a pointer event would suppress the mouse event, whose default action is the one to prevent.
        if (this.swallowing && !event.type.startsWith('pointer')) event.preventDefault();
    }
}

/** @param {MouseEvent} event */
function hasCapture(event) {
    const first = event.composedPath()[0];
    return (
        event instanceof PointerEvent &&
        first instanceof Element &&
        Element.prototype.hasPointerCapture.call(first, event.pointerId)
    );
}

/** The field that the next inserted text is meant for. @type {Element | null} */
let guardedField = null;
/** The element that keys are meant for, until the page gets a key or text. @type {Element | null} */
let silentField = null;

/** @param {Event} event */
function onGuardedEvent(event) {
    if (event instanceof KeyboardEvent || event.type === 'beforeinput') silentField = null;
    if (!event.isTrusted) return;
    if (event.type !== 'beforeinput') return Guard.current?.onEvent(event);

    if (guardedField && !hasFocus(guardedField)) {
        event.stopImmediatePropagation();
        event.preventDefault();
    }
    guardedField = null;
}

/** Frames, plugins, media controls and popups get their keys unseen. @param {Element | null} element */
function expectKeys(element) {
    const unseen =
        (element && matches(element, 'iframe, frame, embed, object, video, audio')) ||
        allRoots().some((root) => root.querySelector(':is(select, input):is(:open)'));
    installGuard();
    silentField = unseen ? null : element;
}

/** A dialog or picker of the browser takes keys without a word. Where the focus has moved on, another frame may have them. */
const lostKeys = () => silentField !== null && document.hasFocus() && hasFocus(silentField);

/** Done again before each use, because document.open() removes all listeners. */
function installGuard() {
    for (const type of GUARDED_EVENTS) addEventListener(type, onGuardedEvent, true);
}

/**
 * @param {number} target
 * @param {number} receiver
 * @param {number} clicks
 * @param {boolean} resumed
 */
function arm(target, receiver, clicks, resumed) {
    guardedField = null;
    installGuard();
    Guard.current = lastGuard = new Guard(elementOf(target), receiver, clicks, resumed);
}

/** @type {Guard | null} */
let lastGuard = null;

function disarm() {
    decide({ outcome: lastGuard?.boxAtPress ? 'landed' : 'none' });
    Guard.current = lastGuard = guardedField = null;
}

/** Whether the pointer has arrived on the target, and the target is still there. @param {Spot} spot */
function checkHover(spot) {
    const guard = Guard.current;
    if (!guard?.target) return { outcome: 'changed' };
    if (!guard.underPointer) return { outcome: 'none' };
    const hit = guard.hovered ? elementAt(...spot) : guard.underPointer;
    return {
        outcome: guard.accepts(hit) ? 'landed' : guard.hovered ? 'revealed' : 'missed',
        cover: coverOf(hit, guard.target),
    };
}
