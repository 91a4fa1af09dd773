// Tells what the page is doing, so that the daemon can decide when an action's effects are over.

/** Animations of these change nothing that a snapshot shows or that the pointer hits. */
const PAINT_PROPERTIES = /color|background|shadow|outline|fill|stroke|filter|decoration|radius/i;
/** Between actions, listening stops after this many batches of mutations. */
const IDLE_BATCHES_MAX = 50;
/** Frames never come to a hidden iframe, or to a window that is out of sight. */
const FRAME_WAIT_MAX = 50;
/** Where they do come, a busy machine can hold one up, and with it the events of a resize or a transition. */
const LATE_FRAME_WAIT_MAX = 1000;
/** A frame that takes longer may be that of a throttled window, whose next one would be no sooner. */
const FRAME_IN_GOOD_TIME = 250;

/** Chromium shows a new page without content only this long after its first frame. */
const PAINT_HOLDING = 500;

/**
 * setTimeout() never calls back in a document that may run no scripts, and a page can clear its timers.
 * @param {number} milliseconds
 */
const delay = (milliseconds) =>
    new Promise((resolve) => AbortSignal.timeout(milliseconds).addEventListener('abort', resolve));

/** @returns {Promise<number>} */
const animationFrame = () => new Promise((resolve) => requestAnimationFrame(resolve));

/** Whether the latest frame came in good time. */
let framesCome = false;

/** Resolves just after the next frame's callbacks. */
async function nextFrame() {
    const patience = framesCome && window === top && !document.hidden ? LATE_FRAME_WAIT_MAX : FRAME_WAIT_MAX;
    const asked = performance.now();
    const frame = animationFrame().then(() => {
        framesCome = performance.now() - asked < FRAME_IN_GOOD_TIME;
        return delay(0);
    });
    if (await Promise.race([delay(patience).then(() => true), frame.then(() => false)])) framesCome = false;
}

/** Resolves once the browser shows the document. That of a frame only waits for its styles. */
async function firstPaint() {
    const hasPainted = () => performance.getEntriesByType('paint').length > 0;
    if (hasPainted()) return;

    if (window === top) {
        const due = (await animationFrame()) + PAINT_HOLDING;
        for (let time = 0; time <= due && !hasPainted();) time = await animationFrame();
        await animationFrame();
    } else if (document.readyState !== 'complete')
        await Promise.race([animationFrame(), new Promise((resolve) => addEventListener('load', resolve))]);
}

const activity = {
    observer: new MutationObserver((records) => activity.onMutations(records)),
    watching: false,
    idleBatches: 0,
    /** How often a node has changed while no action ran. One that keeps doing so is a clock or a ticker. @type {WeakMap<Node, number>} */
    idleChanges: new WeakMap(),
    /** Changes since watch(). */
    changes: 0,
    /** Whether something happened that a person would notice, though it leaves the tree as it was. */
    responded: false,
    /** @type {Set<Animation>} */
    earlierAnimations: new Set(),
    onChange: () => {},

    listen() {
        this.idleBatches = 0;
        for (const root of allRoots())
            this.observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    },

    /** @param {MutationRecord[]} records */
    onMutations(records) {
        if (this.watching) {
            if (records.some(({ target }) => (this.idleChanges.get(target) ?? 0) < 3)) this.noteChange();
            return;
        }
        for (const target of new Set(records.map((record) => record.target)))
            this.idleChanges.set(target, (this.idleChanges.get(target) ?? 0) + 1);
        if (++this.idleBatches > IDLE_BATCHES_MAX) this.observer.disconnect();
    },

    noteChange() {
        this.changes++;
        this.onChange();
    },

    /** @param {Event} event */
    handleEvent(event) {
        const first = event.composedPath()[0];
        if (event.type === 'focusin' && !(first instanceof Element && matches(first, ':read-write, select'))) return;
        this.responded = true;
        this.noteChange();
    },

    animations() {
        return allRoots().flatMap((root) => root.getAnimations());
    },

    /** @param {boolean} on */
    watch(on) {
        this.onMutations(this.observer.takeRecords());
        this.watching = on;
        this.earlierAnimations = new Set(on ? this.animations() : []);
        this.changes = 0;
        this.responded = false;
        this.onChange();
        this.listen();
        for (const type of ['scroll', 'focusin', 'input', 'toggle'])
            if (on) addEventListener(type, this, true);
            else removeEventListener(type, this, true);
    },

    /**
     * Waits for a frame, and if asked to, before that for a change.
     * @param {number} patience in milliseconds
     */
    async pulse(patience) {
        if (!this.watching) this.watch(true);
        const before = this.changes;
        if (patience > 0)
            await new Promise((resolve) => {
                this.onChange = () => resolve(0);
                delay(patience).then(resolve);
            });
        await nextFrame();

        const started = this.animations().filter(
            (animation) =>
                !this.earlierAnimations.has(animation) &&
                animatedProperties(animation).some((name) => !PAINT_PROPERTIES.test(name)),
        );
        return {
            changing: this.changes > before,
            changed: this.changes > 0,
            responded: this.responded,
            animating: Math.max(0, ...started.map(timeLeft).filter(Number.isFinite)),
        };
    },
};
