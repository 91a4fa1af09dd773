// WebDriver BiDi cannot address a document, only a frame, and keeps quiet about some of what a page does. This runs
// beside the page script and makes up for both. It names each document by a token that every call must bring, and reports
// wishes for a navigation or a tab, native drags, and steps through the history from one fragment to another.
// It also restrains a page that floods the browser (flood.c), and prepares one for a picture (picture.c).

/** Nothing suspends a page, so this takes its thread, in turns that grow for as long as the brake is on. */
function makeBrake() {
    let timer = 0;

    /** @param {number} ms */
    function hold(ms) {
        for (const until = performance.now() + ms; performance.now() < until;);
        timer = setTimeout(hold, 0, Math.min(4 * ms, 1000));
    }

    return (/** @type {boolean} */ on) => {
        if (on) timer ||= setTimeout(hold, 0, 16);
        else (clearTimeout(timer), (timer = 0));
    };
}

/** A policy outlasts its element. @param {boolean} stops whether the open requests end too */
function cutOff(stops) {
    const policy = document.createElement('meta');
    policy.httpEquiv = 'Content-Security-Policy';
    policy.content = "default-src data: blob: 'unsafe-inline' 'unsafe-eval'";
    document.head?.appendChild(policy).remove();
    if (stops) stop();
}

/** A picture is cut to the root element's extent, which in quirks mode need not reach as far down as the page does. */
function makeStretcher() {
    /** @type {Animation | undefined} */
    let stretching;

    return (/** @type {number} */ height) => {
        const root = document.documentElement;
        stretching?.cancel();
        if (document.compatMode === 'BackCompat' && root.scrollHeight < height)
            stretching = root.animate({ minHeight: `${height}px` }, { fill: 'forwards' });
    };
}

/**
 * Returns a function that takes one from the allowance, and says whether there was any.
 * @param {number} atOnce
 * @param {number} perSecond
 */
function makeAllowance(atOnce, perSecond) {
    const turn = 1000 / perSecond;
    let spentUntil = 0;

    return () => {
        if (spentUntil > performance.now() + atOnce * turn) return false;
        spentUntil = Math.max(spentUntil, performance.now()) + turn;
        return true;
    };
}

/** @param {(message: string) => void} send */
function makeHerald(send) {
    /** A frame's first document hands its window, and so this script, on to the second. */
    let named = document;
    let token = String(Math.random());
    const tell = (/** @type {object} */ news) => send(JSON.stringify(news));

    /** @param {MouseEvent} event */
    function onClick(event) {
        const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
        if (!link?.protocol.startsWith('http') || link.hasAttribute('download') || event.button > 1) return;
        if (link.target === '_blank' || event.button === 1 || event.ctrlKey || event.shiftKey)
            setTimeout(() => event.defaultPrevented || tell({ wish: 'tab' }));
    }

    const onDrag = (/** @type {Event} */ event) => event.isTrusted && tell({ dragging: true });
    const onPop = (/** @type {Event} */ event) => event.isTrusted && tell({ traversed: location.href });

    // An uncaught error goes to the thread that serves all tabs even while its tab is muted, unless it is cancelled. So a
    // page may report a little more than gets it muted in mute.c.
    const mayReport = makeAllowance(3000, 250);
    const muffle = (/** @type {Event} */ event) => mayReport() || event.preventDefault();

    // Each entry of the history costs that thread tens of milliseconds, and past Firefox's own limit each sends it an error.
    const mayAddEntry = makeAllowance(100, 10);

    /** @param {any} event */
    function onNavigate(event) {
        if (event.destination.sameDocument) while (!mayAddEntry());
        else tell({ wish: 'navigation' });
    }

    return {
        brake: makeBrake(),
        cutOff,
        stretch: makeStretcher(),
        serves: (/** @type {string} */ expected) => named === document && token === expected,

        /** @param {boolean} asked by the daemon, rather than run at the start of the document */
        announce(asked) {
            if (named !== document) [named, token] = [document, String(Math.random())];
            addEventListener('click', onClick, true);
            addEventListener('auxclick', onClick, true);
            addEventListener('dragenter', onDrag, true);
            addEventListener('popstate', onPop, true);
            addEventListener('error', muffle);
            addEventListener('unhandledrejection', muffle);
            Reflect.get(window, 'navigation')?.addEventListener('navigate', onNavigate);
            // No load event is told of an error page, which goes by the address that failed, nor of a blank tab.
            const loaded =
                /^about:\w*(error|blocked)/.test(document.documentURI) ||
                (window === top && document.readyState === 'complete');
            const failure = window === top ? /^about:neterror\?e=(\w+)/.exec(document.documentURI)?.[1] : undefined;
            tell({ token, asked, url: location.href, loaded, failure, sameOrigin: frameElement !== null });
        },
    };
}

/**
 * @param {(message: string) => void} send
 * @param {boolean} asked
 */
function startHerald(send, asked) {
    if (!Object.hasOwn(globalThis, 'herald')) Object.defineProperty(globalThis, 'herald', { value: makeHerald(send) });
    Reflect.get(globalThis, 'herald').announce(asked);
}
